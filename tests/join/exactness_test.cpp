// The CPU against the naive reference. sameness_test.cpp holds everything else to the CPU's bytes.

#include <cmath>

#include "join/questions.hpp"

namespace kalta::testing {
namespace {

using Hard = ::testing::TestWithParam<HardCase>;

TEST_P(Hard, IsExact) {
  for (const Question& question : questions_on(GetParam())) {
    EXPECT_TRUE(is_exact(question, ask(question).profile))
        << "normalize " << question.options.normalize << ", self-join " << question.b.empty();
  }
}

TEST_P(Hard, IsExactForSeveralNeighborsOnEachSide) {
  const auto& [name, series, window] = GetParam();
  std::vector<std::int64_t> rows;
  for (std::int64_t i = 0; i <= std::ssize(series) - window; i += 7) rows.push_back(i);
  for (const bool normalize : {true, false}) {
    const Question question{
        series, window, {}, {.normalize = normalize, .k = 3, .left_right = normalize}};
    EXPECT_TRUE(is_exact(question, ask(question).profile, rows)) << "normalize " << normalize;
  }
}

INSTANTIATE_TEST_SUITE_P(, Hard, ::testing::ValuesIn(hard_cases()),
                         ::testing::PrintToStringParamName());

TEST(Exactness, HoldsForMixturesOfFaults) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const Question question = random_question(seed);
    EXPECT_TRUE(is_exact(question, ask(question).profile)) << "seed " << seed;
  }
}

TEST(Exactness, HoldsForSeveralNeighborsAndBothDirections) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Question question = richer_question(seed);
    const join::Outcome outcome = ask(question, {"cpu"}, {.most_tile_cells = 1});
    EXPECT_TRUE(is_exact(question, outcome.profile)) << "seed " << seed;
    if (!question.offset) continue;
    const Question back{question.b, question.window, question.a, question.options,
                        -*question.offset};
    EXPECT_TRUE(is_exact(back, outcome.second)) << "seed " << seed;
  }
}

TEST(Exactness, HoldsForMoreNeighborsThanThereAre) {
  const Question question{Dice(1).walk(40), 8, {}, {.k = 50, .left_right = true}};
  EXPECT_TRUE(is_exact(question, ask(question).profile));
}

TEST(Exactness, HoldsAtEveryLengthAroundABlock) {
  Dice dice(3);
  for (std::int64_t size = 6; size < 120; ++size) {
    const Question question{dice.walk(size), 4, {}, {.normalize = size % 2 == 0}};
    EXPECT_TRUE(is_exact(question, ask(question).profile)) << "size " << size;
  }
}

TEST(Exactness, HoldsForLopsidedJoinsAndLongWindows) {
  Dice dice(4);
  const Series query = dice.walk(700);
  const Series recording = dice.walk(6000);
  for (const Question& question :
       {Question{query, 700, recording}, Question{recording, 700, query},
        Question{query, 690, recording, {.normalize = false}}, Question{dice.walk(3300), 2100}}) {
    EXPECT_TRUE(is_exact(question, ask(question).profile)) << "window " << question.window;
  }
}

TEST(Exactness, HoldsWhenEveryCorrelationIsNegative) {
  Dice dice(5);
  Question question{dice.noise(900), 50, dice.noise(1100)};
  for (std::size_t i = 0; i < question.a.size(); ++i) question.a[i] += static_cast<double>(i);
  for (std::size_t j = 0; j < question.b.size(); ++j) question.b[j] -= static_cast<double>(j);
  EXPECT_TRUE(is_exact(question, ask(question).profile));
}

TEST(Exactness, HoldsAtBothEndsOfFloat64) {
  Dice dice(6);
  for (const double scale : {1e306, 1e-310}) {
    Question question{dice.noise(400), 20};
    for (double& x : question.a) x *= scale;
    for (const bool normalize : {true, false}) {
      question.options.normalize = normalize;
      EXPECT_TRUE(is_exact(question, ask(question).profile)) << scale << " " << normalize;
    }
  }
}

using LongSeries = ::testing::TestWithParam<bool>;

TEST_P(LongSeries, IsExactAroundEachFaultWithMostCellsInTheFastKernel) {
  const auto [question, rows] = long_question(200'000, GetParam());
  const auto [profile, report, none] = ask(question, {"cpu"}, {.pruning = join::Screening::never});
  EXPECT_TRUE(is_exact(question, profile, rows));
  const auto& [single, wide, walked, screened] = report.efforts;
  EXPECT_GT(single.cells + wide.cells, 10 * walked.cells);
  EXPECT_GT(walked.cells, 0);
  EXPECT_LT(single.measured + wide.measured + walked.measured, 20.0 * 200'000);
}

INSTANTIATE_TEST_SUITE_P(, LongSeries, ::testing::Bool(),
                         [](const auto& each) { return each.param ? "normalised" : "plain"; });

TEST(Ties, AreSeldomMeasured) {
  constexpr std::int64_t size = 20'000;
  Dice dice(8);
  Series ramp(size), square(size), sine(size), digits(size);
  for (std::int64_t i = 0; i < size; ++i) {
    ramp[i] = 0.1 * static_cast<double>(i);
    square[i] = static_cast<double>(i / 50 % 2);
    sine[i] = std::sin(static_cast<double>(i) / 7);
    digits[i] = static_cast<double>(dice.between(0, 3));
  }
  const Series noise = dice.noise(size);
  for (const Question& question : {Question{ramp, 64}, Question{square, 64}, Question{sine, 64},
                                   Question{digits, 4}, Question{noise, 64, ramp}}) {
    const auto [profile, report, none] = ask(question);
    EXPECT_TRUE(is_exact(question, profile, {0, 77, 9999, size - 64}));
    double measured = 0;
    for (const join::Effort& effort : report.efforts) measured += effort.measured;
    EXPECT_LT(measured, size * size / 100) << "second value " << question.a[1];
  }
}

TEST(Reference, CatchesWrongAnswers) {
  Dice dice(9);
  const Question question{dice.walk(300), 16};
  const MatrixProfile right = ask(question).profile;
  MatrixProfile wrong = right;
  wrong.distance[5] += 1e-5;
  EXPECT_GT(judge(question, wrong).distance, tolerance);
  wrong = right;
  wrong.index[5] = right.index[5] == 200 ? 100 : 200;
  EXPECT_GT(judge(question, wrong).neighbor, tolerance);
  wrong.index[5] = 6;
  EXPECT_TRUE(std::isinf(judge(question, wrong).neighbor));
  const Question twice{question.a, 16, {}, {.k = 2}};
  MatrixProfile repeated = ask(twice).profile;
  repeated.index[1] = repeated.index[0];
  EXPECT_TRUE(std::isinf(judge(twice, repeated).neighbor));
  wrong.index[5] = -1;
  EXPECT_TRUE(std::isinf(judge(question, wrong).neighbor));
}

}  // namespace
}  // namespace kalta::testing
