// Every way of avoiding pairs, forced on at small sizes, must give the bits of a sweep.

#include "mining/pruning.hpp"

#include <filesystem>

#include "join/questions.hpp"
#include "kalta/error.hpp"

namespace kalta::testing {
namespace {

constexpr join::Tuning swept{.pruning = join::Screening::never};
constexpr join::Tuning pruned{.pruning = join::Screening::always};

join::Request request_of(const Question& q) {
  join::Request request{{q.a}, q.window, q.options};
  if (!q.b.empty()) request.series.emplace_back(q.b);
  return request;
}

Series numbers_of(const std::vector<Discord>& discords) {
  Series numbers;
  for (const auto& [start, distance, neighbor] : discords)
    numbers.insert(numbers.end(),
                   {static_cast<double>(start), distance, static_cast<double>(neighbor)});
  return numbers;
}

Series numbers_of(const std::vector<Motif>& motifs) {
  Series numbers;
  for (const Motif& motif : motifs) {
    numbers.push_back(motif.radius);
    for (const auto& [start, distance] : motif.occurrences)
      numbers.insert(numbers.end(), {static_cast<double>(start), distance});
  }
  return numbers;
}

void expect_the_same_as_a_sweep(const Question& q, std::int64_t top) {
  SCOPED_TRACE(::testing::Message() << "normalize " << q.options.normalize << ", self "
                                    << q.b.empty() << ", window " << q.window);
  const MatrixProfile profile = ask(q, {"cpu"}, swept).profile;
  const join::Outcome indexed = ask(q, {"cpu"}, pruned);
  EXPECT_TRUE(same_bytes(indexed.profile, profile));
  for (const join::Effort& effort : indexed.report.efforts) EXPECT_EQ(effort.cells, 0);
  EXPECT_EQ(numbers_of(mining::discords_of(request_of(q), top, {"cpu"}, pruned)),
            numbers_of(discords(profile, {top})));
  if (!q.b.empty()) return;
  EXPECT_EQ(numbers_of(mining::motifs_of(request_of(q), {top}, {"cpu"}, pruned)),
            numbers_of(motifs(q.a, profile, {top})));
}

TEST(Pruning, MatchesASweepOnTheHardSeries) {
  for (const HardCase& hard : hard_cases()) {
    SCOPED_TRACE(hard.name);
    for (const Question& q : questions_on(hard)) expect_the_same_as_a_sweep(q, 5);
  }
}

TEST(Pruning, MatchesASweepOnMixturesOfFaults) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Question q = random_question(seed);
    q.options.skip_constant = seed % 4 == 1;
    expect_the_same_as_a_sweep(q, seed % 5 == 0 ? 1000 : 4);
  }
}

TEST(Pruning, MatchesASweepOnLongSeriesAndWindows) {
  for (const std::int64_t window : {32, 300, 2100}) {
    for (const bool normalize : {true, false}) {
      Question q =
          long_question(window > 1000 ? 7000 : 20'000, normalize, window > 1000 ? 0 : fault_kinds)
              .question;
      q.window = window;
      expect_the_same_as_a_sweep(q, 10);
    }
  }
}

TEST(Pruning, MatchesASweepInBothDirections) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Question q = random_question(seed);
    if (q.b.empty()) continue;
    q.offset = 7 * seed;
    const join::Outcome expected = ask(q, {"cpu"}, swept);
    const join::Outcome indexed = ask(q, {"cpu"}, pruned);
    EXPECT_TRUE(same_bytes(indexed.profile, expected.profile));
    EXPECT_TRUE(same_bytes(indexed.second, expected.second));
    for (const join::Effort& effort : indexed.report.efforts) EXPECT_EQ(effort.cells, 0);
  }
}

TEST(Pruning, GivesWayToASweepWithTheSameAnswer) {
  const Series noise = Dice(3).noise(30'000);
  const MatrixProfile profile = matrix_profile(noise, 16);
  EXPECT_EQ(numbers_of(find_discords(noise, 16, {.top = 500})),
            numbers_of(discords(profile, {500})));
  EXPECT_EQ(numbers_of(find_motifs(noise, 16, {.top = 5})),
            numbers_of(motifs(noise, profile, {5})));
}

TEST(Pruning, AnIndexedJobResumesByEitherWay) {
  Question q{Dice(5).walk(30'000), 64};
  const MatrixProfile whole = ask(q, {"cpu"}, swept).profile;
  q.options.checkpoint = std::filesystem::path(::testing::TempDir()) / "indexed.checkpoint";
  for (const join::Tuning& resumed : {swept, pruned}) {
    std::filesystem::remove(q.options.checkpoint);
    std::stop_source stop;
    Execution execution{"cpu"};
    execution.stop = stop.get_token();
    execution.on_progress = [&](const Progress& progress) {
      if (progress.fraction > 0.05) stop.request_stop();
    };
    join::Tuning in_bands = pruned;
    in_bands.most_tile_cells = 1e6;
    try {
      ask(q, execution, in_bands);
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): a quick machine may finish first.
    }
    EXPECT_TRUE(same_bytes(ask(q, {"cpu"}, resumed).profile, whole));
  }
  std::filesystem::remove(q.options.checkpoint);
}

}  // namespace
}  // namespace kalta::testing
