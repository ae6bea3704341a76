// One table: every kind of join, on the hard series, on every device. Each must agree with its
// definition at a sample of the rows, and have the CPU's bits at all of them.

#include <algorithm>
#include <cmath>

#include "join/questions.hpp"
#include "kalta/multichannel.hpp"
#include "kalta/search.hpp"
#include "kalta/snippets.hpp"
#include "kalta/streaming.hpp"
#include "kalta/tallies.hpp"
#include "support/devices.hpp"

namespace kalta::testing {
namespace {

using Row = std::vector<long double>;

constexpr std::int64_t bins = 96;

std::int64_t windows_in(const Series& series, const Question& q) {
  return std::ssize(series) - q.window + 1;
}

/// The rows of every twelfth bin.
std::vector<std::int64_t> sample_of(const Question& q) {
  std::vector<std::int64_t> rows;
  for (std::int64_t i = 0; i < windows_in(q.a, q); ++i) {
    if (i * bins / windows_in(q.a, q) % 12 == 3) rows.push_back(i);
  }
  return rows;
}

bool is_near(long double found, long double exact, const Question& q) {
  return found == exact ||
         std::fabs(found - exact) <= tolerance * (q.options.normalize ? 1 : exact);
}

double correlation_at(long double distance, const Question& q) {
  return static_cast<double>(1 - distance * distance / (2 * q.window));
}

Series flattened(const MatrixProfile& profile) {
  Series all = profile.distance;
  all.insert(all.end(), profile.index.begin(), profile.index.end());
  return all;
}

Series nearest_three(Question q, const Execution& execution) {
  q.options.k = 3;
  q.options.left_right = q.b.empty();
  const MatrixProfile profile = ask(q, execution).profile;
  EXPECT_TRUE(is_exact(q, profile, sample_of(q)));
  return flattened(profile);
}

Series counts(const Question& q, const Execution& execution) {
  const std::vector<std::int64_t> rows = sample_of(q);
  const std::vector<Row> table = all_distances(q, rows);
  Row middle = table[table.size() / 2];
  std::ranges::sort(middle);
  const long double low = middle[middle.size() / 10];
  const NeighborCountOptions options{.radius = std::isfinite(low) ? static_cast<double>(low) : 2.5,
                                     .normalize = q.options.normalize};
  const NeighborCounts found = q.b.empty()
                                   ? neighbor_counts(q.a, q.window, options, execution)
                                   : neighbor_counts(q.a, q.window, q.b, options, execution);
  EXPECT_EQ(found.device, execution.device.id());
  // The radius is the distance of some pair, which rounding may put on either side.
  const long double doubt = 1e-12 * (q.options.normalize ? 1 : options.radius);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const auto within = [&](long double radius) {
      return std::ranges::count_if(table[r], [&](long double d) { return d <= radius; });
    };
    EXPECT_GE(found.count[rows[r]], within(options.radius - doubt)) << rows[r];
    EXPECT_LE(found.count[rows[r]], within(options.radius + doubt)) << rows[r];
  }
  return {found.count.begin(), found.count.end()};
}

Series sums(const Question& q, const Execution& execution) {
  if (!q.options.normalize) return {};
  const SumProfileOptions options{.threshold = 0.31};
  const SumProfile found = q.b.empty() ? sum_profile(q.a, q.window, options, execution)
                                       : sum_profile(q.a, q.window, q.b, options, execution);
  EXPECT_EQ(found.device, execution.device.id());
  const std::vector<std::int64_t> rows = sample_of(q);
  const std::vector<Row> table = all_distances(q, rows);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    double sum = 0;
    double terms = 0;
    for (const long double distance : table[r]) {
      if (correlation_at(distance, q) <= options.threshold) continue;
      sum += correlation_at(distance, q);
      ++terms;
    }
    EXPECT_NEAR(found.sum[rows[r]], sum, 1.2e-7 * terms) << rows[r];
  }
  return found.sum;
}

Series summary(const Question& q, const Execution& execution) {
  if (!q.options.normalize) return {};
  const std::int64_t width = q.b.empty() ? bins : 7;
  const MatrixSummaryOptions options{.shape = {bins, width}};
  const MatrixSummary found = q.b.empty() ? matrix_summary(q.a, q.window, options, execution)
                                          : matrix_summary(q.a, q.window, q.b, options, execution);
  EXPECT_EQ(found.device, execution.device.id());
  const std::vector<std::int64_t> rows = sample_of(q);
  const std::vector<Row> table = all_distances(q, rows);
  const auto first_cell = [&](std::int64_t row) { return row * bins / windows_in(q.a, q) * width; };
  Series greatest(bins * width, -HUGE_VAL);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::int64_t j = 0; j < std::ssize(table[r]); ++j) {
      double& cell = greatest[first_cell(rows[r]) + j * width / std::ssize(table[r])];
      cell = std::max(cell, correlation_at(table[r][j], q));
    }
  }
  for (const std::int64_t row : rows) {
    for (std::int64_t cell = first_cell(row); cell < first_cell(row) + width; ++cell) {
      const double value = found.correlation.values[cell];
      EXPECT_TRUE(std::isinf(greatest[cell]) ? std::isnan(value)
                                             : std::fabs(value - greatest[cell]) <= 1e-9)
          << cell << ": " << value << " for " << greatest[cell];
    }
  }
  return found.correlation.values;
}

/// The series turned by a different amount in each channel.
std::vector<Question> in_channels(const Question& q, std::int64_t count) {
  std::vector<Question> channels(count, q);
  for (std::int64_t c = 0; c < count; ++c) {
    for (Series* series : {&channels[c].a, &channels[c].b}) {
      std::rotate(series->begin(), series->begin() + std::ssize(*series) * c / (count + 1),
                  series->end());
    }
  }
  return channels;
}

Series channels_of(const Question& q, std::int64_t count, bool discords,
                   const Execution& execution) {
  const std::vector<Question> channels = in_channels(q, count);
  std::vector<std::int64_t> rows;
  for (std::int64_t i = 0; i < windows_in(q.a, q); i += 97) rows.push_back(i);
  std::vector<SeriesView> a;
  std::vector<SeriesView> b;
  std::vector<std::vector<Row>> tables;
  for (const Question& channel : channels) {
    a.emplace_back(channel.a);
    b.emplace_back(channel.b);
    tables.push_back(all_distances(channel, rows));
  }
  const MultichannelOptions options{.normalize = q.options.normalize, .discords = discords};
  const MultichannelProfile found = q.b.empty()
                                        ? multichannel_profile(a, q.window, options, execution)
                                        : multichannel_profile(a, q.window, b, options, execution);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    Row least(count, HUGE_VALL);
    for (std::size_t j = 0; j < tables[0][r].size(); ++j) {
      Row each;
      for (const std::vector<Row>& table : tables) each.push_back(table[r][j]);
      std::ranges::sort(each);
      if (discords) std::ranges::reverse(each);
      long double sum = 0;
      for (std::int64_t d = 0; d < count; ++d)
        least[d] = std::min(least[d], (sum += each[d]) / (d + 1));
    }
    for (std::int64_t d = 0; d < count; ++d) {
      const double distance = found.profiles[d].distance[rows[r]];
      EXPECT_TRUE(is_near(distance, least[d], q))
          << rows[r] << " in " << d + 1 << ": " << distance << " for " << least[d];
    }
  }
  Series all;
  for (const MatrixProfile& profile : found.profiles) {
    EXPECT_EQ(profile.device, execution.device.id());
    std::ranges::copy(flattened(profile), std::back_inserter(all));
  }
  return all;
}

Series three_channels(const Question& q, const Execution& execution) {
  return channels_of(q, 3, false, execution);
}

Series ten_channels(const Question& q, const Execution& execution) {
  return q.b.empty() || q.a.size() > 1300 ? Series()
                                          : channels_of(q, 10, q.options.normalize, execution);
}

/// A window of the first series that has no gap, against the whole second one.
Question as_query(Question q) {
  auto first = q.a.begin() + windows_in(q.a, q) / 2;
  while (!std::all_of(first, first + q.window, [](double x) { return std::isfinite(x); })) --first;
  q.a = Series(first, first + q.window);
  return q;
}

Series distances_to_query(const Question& given, const Execution& execution) {
  if (given.b.empty()) return {};
  const Question q = as_query(given);
  const Series found = distance_profile(q.a, q.b, {q.options.normalize}, execution);
  const Row exact = all_distances(q, {0}).front();
  for (std::size_t j = 0; j < exact.size(); ++j)
    EXPECT_TRUE(is_near(found.at(j), exact[j], q)) << j << ": " << found[j] << " for " << exact[j];
  return found;
}

Series warped_matches(const Question& given, const Execution& execution) {
  if (given.b.empty()) return {};
  const Question q = as_query(given);
  const SearchOptions options{
      .top = 5, .exclusion = 0, .normalize = q.options.normalize, .band = 4};
  const Row exact = warped_distances(q, options.band);
  Row sorted = exact;
  std::ranges::sort(sorted);
  Series all;
  for (const Match& match : search(q.a, q.b, options, execution)) {
    EXPECT_TRUE(is_near(match.distance, exact[match.start], q)) << match.start;
    EXPECT_TRUE(is_near(match.distance, sorted[all.size() / 2], q)) << match.start;
    all.insert(all.end(), {static_cast<double>(match.start), match.distance});
  }
  EXPECT_EQ(all.size(), 10);
  return all;
}

// With the whole snippet as its window, an MPdist is the distance of one pair.
Series snippet_distances(Question q, const Execution& execution) {
  if (!q.b.empty() || 2 * q.window > std::ssize(q.a)) return {};
  const Snippets found =
      snippets(q.a, q.window, {.top = 2, .mpdist{.normalize = q.options.normalize}}, execution);
  Series all = snippets(q.a, q.window,
                        {.top = 1,
                         .subwindow = std::max<std::int64_t>(q.window / 2, 3),
                         .mpdist{.normalize = q.options.normalize}},
                        execution)
                   .snippets.at(0)
                   .distance;
  q.b = q.a;
  for (const Snippet& snippet : found.snippets) {
    const Row exact = all_distances(q, {snippet.start}).front();
    for (std::size_t j = 0; j < exact.size(); ++j)
      EXPECT_TRUE(is_near(snippet.distance.at(j), exact[j], q)) << j;
    std::ranges::copy(snippet.distance, std::back_inserter(all));
  }
  return all;
}

Series appended(const Question& q, const Execution& execution) {
  if (!q.b.empty()) return {};
  StreamingProfile stream(q.window, {.normalize = q.options.normalize});
  const std::span all(q.a);
  const std::size_t last = all.size() - 5;
  for (const auto part : {all.first(100), all.subspan(100, last - 100), all.subspan(last)})
    stream.append(part, execution);
  const MatrixProfile profile = stream.profile(execution);
  EXPECT_TRUE(is_exact(q, profile, sample_of(q)));
  return flattened(profile);
}

struct Kind {
  std::string name;
  /// Checks what a device gives, and returns it; nothing if the question is not for this kind.
  std::function<Series(const Question&, const Execution&)> run;
};

std::ostream& operator<<(std::ostream& out, const Kind& kind) { return out << kind.name; }

std::vector<Kind> kinds() {
  return {{"nearest", nearest_three},
          {"counts", counts},
          {"sums", sums},
          {"summary", summary},
          {"three_channels", three_channels},
          {"ten_channels", ten_channels},
          {"query", distances_to_query},
          {"warped", warped_matches},
          {"snippets", snippet_distances},
          {"stream", appended}};
}

std::vector<HardCase> cases() {
  std::vector<HardCase> all = hard_cases();
  Series filled = Dice(11).walk(1500);
  filled[300] = filled[1100] = std::numeric_limits<double>::max();
  filled[700] = std::numeric_limits<double>::lowest();
  all.push_back({"fill_values", filled, 24});
  Series spiked = Dice(12).noise(3000);
  for (std::size_t i = 250; i < spiked.size(); i += 500) spiked[i] *= 1e7;
  all.push_back({"many_spikes", spiked, 64});
  return all;
}

using EveryJoin = ::testing::TestWithParam<std::tuple<Kind, std::string>>;

TEST_P(EveryJoin, MeetsItsDefinitionWithTheBitsOfTheCpu) {
  const auto& [kind, device] = GetParam();
  KALTA_SKIP_WITHOUT(device);
  std::size_t values = 0;
  // OpenCL on a CPU is slow, so it takes two of each series' four questions, in turn.
  const bool is_slow = device != "cpu" && !Device(device).is_gpu();
  for (int turn = 0; const HardCase& hard : cases()) {
    ++turn;
    for (const Question& q : questions_on(hard)) {
      if (is_slow && (q.b.empty() == q.options.normalize) == (turn % 2 == 0)) continue;
      // Plain distances to a fill value are beyond float64.
      if (hard.name == "fill_values" && !q.options.normalize) continue;
      SCOPED_TRACE(hard.name + (q.b.empty() ? ", self" : ", AB") +
                   (q.options.normalize ? "" : ", plain"));
      const Series found = kind.run(q, {device});
      const Series expected = kind.run(q, {"cpu", 1});
      EXPECT_TRUE(
          std::ranges::equal(std::as_bytes(std::span(found)), std::as_bytes(std::span(expected))));
      ASSERT_FALSE(HasFailure());
      values += found.size();
    }
  }
  EXPECT_GT(values, 0);
}

INSTANTIATE_TEST_SUITE_P(, EveryJoin,
                         ::testing::Combine(::testing::ValuesIn(kinds()),
                                            ::testing::Values("cpu", "cuda:0", "opencl:0",
                                                              "opencl:1")),
                         [](const auto& each) {
                           return std::get<0>(each.param).name + "_" +
                                  device_label(std::get<1>(each.param));
                         });

}  // namespace
}  // namespace kalta::testing
