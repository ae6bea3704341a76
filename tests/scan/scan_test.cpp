#include "kalta/scan.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "kalta/error.hpp"
#include "mining/signals.hpp"

namespace kalta {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::FieldsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using ::testing::UnorderedElementsAre;

constexpr std::int64_t period = 50;
constexpr std::int64_t minute = 60'000'000'000;

/// A noisy cycle with a reading a minute.
struct Recording {
  std::vector<double> values = test::plus_sine(test::noise(4000, 1, 0.05), period);
  Timeline times;

  Recording() {
    for (std::int64_t i = 0; i < std::ssize(values); ++i) times.nanoseconds.push_back(i * minute);
  }

  /// One cycle runs three times too fast, within the usual range.
  Recording& with_odd_shape(std::int64_t start) {
    const auto fast = test::plus_sine(test::noise(period, 2, 0.05), period / 3.0);
    std::copy(fast.begin(), fast.end(), values.begin() + start);
    return *this;
  }

  Recording& with_raised_level(std::int64_t start, std::int64_t length) {
    for (std::int64_t i = start; i < start + length; ++i) values[i] += 3;
    return *this;
  }

  Recording& without_rows(std::int64_t start, std::int64_t count) {
    values.erase(values.begin() + start, values.begin() + start + count);
    auto& stamps = times.nanoseconds;
    stamps.erase(stamps.begin() + start, stamps.begin() + start + count);
    return *this;
  }

  [[nodiscard]] ScanResult scanned(const ScanOptions& options = {}) const {
    return scan(values, times, options);
  }
};

bool overlaps(const Stretch& rows, std::int64_t start, std::int64_t length) {
  return rows.start < start + length && start < rows.start + rows.length;
}

TEST(Scan, RanksShapeAndLevelInOneListOfDistinctEvents) {
  const ScanResult result = Recording().with_odd_shape(1000).with_raised_level(2500, 70).scanned();
  EXPECT_EQ(result.window, period);
  ASSERT_EQ(result.anomalies.size(), 5);
  const auto [shape, level] =
      std::minmax(result.anomalies[0], result.anomalies[1],
                  [](const Anomaly& a, const Anomaly& b) { return a.rows.start < b.rows.start; });
  EXPECT_EQ(level.kind, AnomalyKind::level);
  EXPECT_THAT(level.rows, FieldsAre(2500, 70, 2500, 2569));
  EXPECT_EQ(shape.kind, AnomalyKind::shape);
  EXPECT_TRUE(overlaps(shape.rows, 1000, period));
  EXPECT_EQ(result.verdict, Verdict::unusual);
  EXPECT_EQ(result.significant_count, 2);
  EXPECT_FALSE(result.anomalies[2].significant);
  EXPECT_GT(result.motifs.at(0).occurrences.size(), 70);
}

TEST(Scan, ListsGapsAndStuckRunsAndKeepsThemOutOfTheMotifs) {
  Recording recording;
  recording.with_odd_shape(3000).without_rows(500, 133);
  std::fill_n(recording.values.begin() + 1000, 60, NAN);
  std::fill_n(recording.values.begin() + 1500, 300, -999);
  const ScanResult result = recording.scanned();

  EXPECT_EQ(result.window, period);
  std::vector<std::tuple<AnomalyKind, std::int64_t, std::int64_t>> found;
  for (const Anomaly& anomaly : result.anomalies) {
    if (anomaly.significant)
      found.emplace_back(anomaly.kind, anomaly.rows.start, anomaly.rows.length);
  }
  EXPECT_THAT(
      found, UnorderedElementsAre(
                 FieldsAre(AnomalyKind::missing, 499, 2), FieldsAre(AnomalyKind::missing, 1000, 60),
                 FieldsAre(AnomalyKind::outage, 1500, 300),
                 FieldsAre(AnomalyKind::shape, AllOf(Ge(2860), Le(2875)), AllOf(Ge(40), Le(60)))));
  for (const Stretch& rows : result.motifs.at(0).occurrences) {
    EXPECT_FALSE(overlaps(rows, 1000, 60) || overlaps(rows, 1500, 300)) << rows.start;
    EXPECT_FALSE(overlaps(rows, 499, 1) && overlaps(rows, 500, 1)) << rows.start;
  }
  EXPECT_THAT(result.notes, Contains(HasSubstr("1 gap; the longest is 2.23 h, after row 499")));
  EXPECT_THAT(result.notes, Contains(HasSubstr("in 60 rows, first row 1000")));
}

TEST(Scan, CannotCallASeriesNormalThatIsOftenBlind) {
  Recording recording;
  for (int i = 0; i < 12; ++i)
    std::fill_n(recording.values.begin() + 100 + 27 * i * i, 20 + 12 * i, NAN);
  const ScanResult result = recording.scanned();
  EXPECT_EQ(result.verdict, Verdict::incomplete);
  EXPECT_THAT(result.summary, HasSubstr("has no readings for 26% of the time"));
}

TEST(Scan, TakesAFlatBaselineAsNormal) {
  std::vector<double> pulses(4000);
  for (int i = 50; i < 4000; i += 100) pulses[i] = i == 2050 ? 9 : 1;
  const ScanResult result = scan(pulses);
  ASSERT_EQ(result.significant_count, 1);
  EXPECT_TRUE(overlaps(result.anomalies[0].rows, 2050, 1));
}

TEST(Scan, FindsNothingUnusualInExactRepeats) {
  EXPECT_TRUE(scan(test::plus_sine(std::vector(2000, 0.0), 40)).anomalies.empty());
}

TEST(Scan, CountsRowsAsGivenWhenTheNewestIsFirst) {
  Recording recording;
  const Stretch forward = recording.with_odd_shape(1000).scanned().anomalies.at(0).rows;
  std::reverse(recording.values.begin(), recording.values.end());
  std::reverse(recording.times.nanoseconds.begin(), recording.times.nanoseconds.end());
  const Stretch backward = recording.scanned().anomalies.at(0).rows;
  EXPECT_EQ(backward.start, 4000 - forward.start - forward.length);
  EXPECT_EQ(backward.length, forward.length);
  EXPECT_EQ(backward.earliest, 3999 - forward.start);
}

TEST(Scan, AveragesRepeatedTimes) {
  Recording recording;
  const Stretch clean = recording.with_odd_shape(1000).scanned().anomalies.at(0).rows;
  const Recording copy = recording;
  recording.values.insert(recording.values.begin() + 312, &copy.values[300], &copy.values[312]);
  auto& stamps = recording.times.nanoseconds;
  stamps.insert(stamps.begin() + 312, &copy.times.nanoseconds[300], &copy.times.nanoseconds[312]);
  const ScanResult result = recording.scanned();
  EXPECT_EQ(result.anomalies.at(0).rows.start, clean.start + 12);
  EXPECT_THAT(result.notes, Contains(HasSubstr("Averaged 12 rows")));
  EXPECT_THAT(result.notes, Contains(HasSubstr("first at row 312")));
}

TEST(Scan, ExaminesWhatLiesBetweenFrequentGaps) {
  for (const int length : {1, 10}) {
    Recording recording;
    recording.with_raised_level(1000, 20);
    for (int i = 25; i < 4000; i += 50) std::fill_n(recording.values.begin() + i, length, NAN);
    const ScanResult result = recording.scanned();
    EXPECT_EQ(result.significant_count, 1) << length;
    EXPECT_EQ(result.anomalies.at(0).rows.start, 1000) << length;
    EXPECT_EQ(result.anomalies.at(0).rows.length, 20) << length;
  }
}

TEST(Scan, IsNotThrownByAStrayTime) {
  Recording recording;
  recording.times.nanoseconds[0] = -8'000'000'000'000'000'000;
  recording.times.nanoseconds[3999] = 8'000'000'000'000'000'000;
  const ScanResult result = recording.with_odd_shape(1000).scanned();
  EXPECT_EQ(result.window, period);
  EXPECT_TRUE(overlaps(result.anomalies.at(0).rows, 1000, period));
}

TEST(Scan, TakesTheWindowInSamplesOrInTime) {
  EXPECT_EQ(Recording().scanned({.window = 77}).window, 77);
  EXPECT_EQ(Recording().scanned({.window_duration = std::chrono::hours(2)}).window, 120);
  EXPECT_THROW(scan(Recording().values, {.window_duration = std::chrono::hours(2)}),
               InvalidArgument);
}

TEST(Scan, AcceptsEveryWindowThatLeavesANeighbor) {
  const std::vector<double> values = test::noise(40, 1);
  for (std::int64_t window = 3; window <= 22; ++window) {
    EXPECT_EQ(scan(values, {.window = window}).window, window);
  }
  EXPECT_THROW(scan(values, {.window = 23}), InvalidArgument);
}

TEST(Scan, ReportsProgressThatNeverFalls) {
  std::vector<double> fractions;
  scan(Recording().values, {},
       {.on_progress = [&](const Progress& progress) { fractions.push_back(progress.fraction); }});
  EXPECT_TRUE(std::is_sorted(fractions.begin(), fractions.end()));
  EXPECT_EQ(fractions.back(), 1);
}

}  // namespace
}  // namespace kalta
