// Every device, instruction set, arithmetic, tiling and thread count gives the bytes that
// exactness_test.cpp checks.

#include <hwy/targets.h>

#include "profile/questions.hpp"
#include "support/devices.hpp"

namespace kalta::testing {
namespace {

using kernels::GRADE_FLOAT32;
using kernels::GRADE_FLOAT64;
using kernels::GRADE_RESTART;

std::vector<Question> hard_questions() {
  std::vector<Question> questions;
  for (const HardCase& hard : hard_cases()) {
    for (Question& question : questions_on(hard)) questions.push_back(std::move(question));
  }
  return questions;
}

std::vector<Question> random_questions(std::uint64_t count) {
  std::vector<Question> questions;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    questions.push_back(seed % 3 == 0 ? richer_question(seed) : random_question(seed));
  }
  return questions;
}

/// Returns the cells that each grade took.
profile::Efforts expect_same_as_cpu(const std::vector<Question>& questions,
                                    const Execution& execution,
                                    const profile::Tuning& tuning = {}) {
  profile::Efforts efforts{};
  for (std::size_t q = 0; q < questions.size(); ++q) {
    const auto [profile, report, second] = ask(questions[q], execution, tuning);
    const profile::Outcome expected = ask(questions[q]);
    EXPECT_TRUE(same_bytes(profile, expected.profile)) << "question " << q;
    EXPECT_TRUE(same_bytes(second, expected.second)) << "question " << q;
    EXPECT_EQ(profile.device, execution.device.id());
    for (std::size_t g = 0; g < efforts.size(); ++g) efforts.at(g) += report.efforts.at(g);
  }
  return efforts;
}

using EachDevice = DeviceTest;

TEST_P(EachDevice, MatchesOnTheHardSeriesWithEveryKernel) {
  for (const profile::Effort& effort : expect_same_as_cpu(hard_questions(), {device()})) {
    EXPECT_GT(effort.cells, 0);
  }
}

TEST_P(EachDevice, MatchesOnMixturesOfFaults) {
  expect_same_as_cpu(random_questions(60), {device()});
}

TEST_P(EachDevice, MatchesOnALongSeries) {
  const bool is_slow = device().id().find("opencl") != std::string::npos && !device().is_gpu();
  const auto question = [&](bool normalize) {
    return (is_slow ? long_question(12'000, normalize, 2) : long_question(200'000, normalize))
        .question;
  };
  const auto [single, wide, walked] =
      expect_same_as_cpu({question(true), question(false)}, {device()});
  EXPECT_GT(single.cells + wide.cells, walked.cells);
}

KALTA_TEST_ON_DEVICES(EachDevice,
                      std::vector<std::string>{"cuda:0", "opencl:0", "opencl:0/1", "opencl:1",
                                               "cpu,opencl:0", "cuda:0,cpu"});

using EachBackend = DeviceTest;

TEST_P(EachBackend, MatchesInFloat64) {
  for (const bool tensor_cores : {true, false}) {
    const auto efforts = expect_same_as_cpu(
        hard_questions(), {device()}, {.least_grade = GRADE_FLOAT64, .tensor_cores = tensor_cores});
    EXPECT_EQ(efforts[GRADE_FLOAT32].cells, 0);
    EXPECT_GT(efforts[GRADE_FLOAT64].cells, efforts[GRADE_RESTART].cells);
    if (device().backend() != Backend::cuda) break;
  }
}

TEST_P(EachBackend, MatchesWhenItWalks) {
  const auto efforts =
      expect_same_as_cpu(random_questions(30), {device()}, {.least_grade = GRADE_RESTART});
  EXPECT_EQ(efforts[GRADE_FLOAT32].cells + efforts[GRADE_FLOAT64].cells, 0);
}

TEST_P(EachBackend, MatchesInSmallTiles) {
  expect_same_as_cpu(hard_questions(), {device()}, {.most_tile_cells = 1});
}

/// Small enough for Oclgrind and compute-sanitizer, and it launches every build of every kernel.
TEST_P(EachBackend, MatchesOnATinySeries) {
  Dice dice(2);
  const Series a = dice.walk(70);
  const Series b = dice.walk(50);
  const std::vector<Question> questions{
      {a, 9},
      {a, 9, b},
      {a, 9, {}, {.normalize = false, .k = 3, .left_right = true}},
      {a, 9, b, {.normalize = false}}};
  for (const std::int32_t grade : {GRADE_FLOAT32, GRADE_FLOAT64, GRADE_RESTART}) {
    EXPECT_GT(expect_same_as_cpu(questions, {device()}, {.least_grade = grade}).at(grade).cells, 0);
  }
  if (device().backend() == Backend::cuda) {
    expect_same_as_cpu(questions, {device()},
                       {.least_grade = GRADE_FLOAT64, .tensor_cores = false});
  }
}

KALTA_TEST_ON_DEVICES(EachBackend, std::vector<std::string>{"cpu", "cuda:0", "opencl:0"});

TEST(Threads, ChangeNothing) {
  const Question question = long_question(40'000, true, fault_kinds).question;
  const MatrixProfile alone = ask(question, {"cpu", 1}).profile;
  for (const int threads : {1, 2, 3, 16}) {
    EXPECT_TRUE(same_bytes(ask(question, {"cpu", threads}).profile, alone)) << threads;
  }
}

class EachInstructionSet : public ::testing::TestWithParam<std::int64_t> {
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(EachInstructionSet, Matches) {
  if ((hwy::SupportedTargets() & GetParam()) == 0) GTEST_SKIP() << "this processor lacks it";
  std::vector<Question> questions = hard_questions();
  for (Question& question : random_questions(30)) questions.push_back(std::move(question));
  std::vector<MatrixProfile> expected;
  for (const Question& question : questions) expected.push_back(ask(question).profile);
  hwy::SetSupportedTargetsForTest(GetParam());
  for (std::size_t q = 0; q < questions.size(); ++q) {
    EXPECT_TRUE(same_bytes(ask(questions[q]).profile, expected[q])) << "question " << q;
  }
}

std::vector<std::int64_t> compiled_targets() {
  std::vector<std::int64_t> targets;
  for (std::int64_t rest = HWY_TARGETS; rest != 0; rest &= rest - 1)
    targets.push_back(rest & -rest);
  return targets;
}

INSTANTIATE_TEST_SUITE_P(, EachInstructionSet, ::testing::ValuesIn(compiled_targets()),
                         [](const auto& each) { return hwy::TargetName(each.param); });

}  // namespace
}  // namespace kalta::testing
