// Every device, instruction set, arithmetic, tiling and thread count gives the bytes that
// exactness_test.cpp checks.

#include <hwy/targets.h>

#include <cmath>
#include <numbers>

#include "backend/driver.hpp"
#include "join/questions.hpp"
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
join::Efforts expect_same_as_cpu(const std::vector<Question>& questions, const Execution& execution,
                                 const join::Tuning& tuning = {}) {
  join::Efforts efforts{};
  for (std::size_t q = 0; q < questions.size(); ++q) {
    const auto [profile, report, second] = ask(questions[q], execution, tuning);
    const join::Outcome expected = ask(questions[q]);
    EXPECT_TRUE(same_bytes(profile, expected.profile)) << "question " << q;
    EXPECT_TRUE(same_bytes(second, expected.second)) << "question " << q;
    EXPECT_EQ(profile.device, execution.device.id());
    for (std::size_t g = 0; g < efforts.size(); ++g) efforts.at(g) += report.efforts.at(g);
  }
  return efforts;
}

using EachDevice = DeviceTest;

TEST_P(EachDevice, MatchesOnTheHardSeriesWithEveryKernel) {
  const join::Efforts efforts = expect_same_as_cpu(hard_questions(), {device()});
  for (const std::int32_t grade : {GRADE_FLOAT32, GRADE_FLOAT64, GRADE_RESTART}) {
    EXPECT_GT(efforts.at(grade).cells, 0) << grade;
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
  const auto [single, wide, walked, screened] =
      expect_same_as_cpu({question(true), question(false)}, {device()});
  EXPECT_GT(single.cells + wide.cells + screened.cells, walked.cells);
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

/// On a GPU their suspects wait. A wave with a little noise leaves more in doubt than can.
TEST_P(EachBackend, MatchesWithLongWindows) {
  Dice dice(6);
  Series wave = dice.noise(4000);
  for (std::int64_t t = 0; t < std::ssize(wave); ++t) {
    wave[t] = 1e-6 * wave[t] + std::sin(static_cast<double>(t % 20) * std::numbers::pi / 10);
  }
  std::vector<Question> questions;
  for (const bool normalize : {true, false}) {
    for (const Series& series : {wave, dice.noise(4000), faulty_series(6000, dice)}) {
      questions.push_back({series, 512, {}, {.normalize = normalize}});
    }
    questions.push_back({dice.walk(2000), 700, dice.walk(5000), {.normalize = normalize}});
  }
  expect_same_as_cpu(questions, {device()});
  expect_same_as_cpu(questions, {device()}, {.least_grade = GRADE_FLOAT64});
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
  expect_same_as_cpu({{dice.noise(515), 512, dice.noise(550)}}, {device()});
  if (device().backend() == Backend::cuda) {
    expect_same_as_cpu(questions, {device()},
                       {.least_grade = GRADE_FLOAT64, .tensor_cores = false});
  }
}

KALTA_TEST_ON_DEVICES(EachBackend, std::vector<std::string>{"cpu", "cuda:0", "opencl:0"});

class Screen : public DeviceTest {
 protected:
  static constexpr join::Tuning always{.screening = join::Screening::always};

  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped() && !backend::driver_of(device()).can_screen(device()))
      GTEST_SKIP() << "it has no tensor cores";
  }

  static Series faulty_walk(Dice& dice) {
    Series faulty = dice.walk(30'000);
    for (int fault = 0; fault < fault_kinds; ++fault) {
      add_fault(faulty, fault, 14'000 + 1200 * fault, 300, dice);
    }
    return faulty;
  }

  /// The share of the pairs that the screen took.
  double screened_share(const std::vector<Question>& questions, const join::Tuning& tuning) {
    const auto [single, wide, walked, screened] = expect_same_as_cpu(questions, {device()}, tuning);
    return screened.cells / (single.cells + wide.cells + walked.cells + screened.cells);
  }
};

TEST_P(Screen, MatchesOnTheHardSeries) {
  std::vector<Question> questions = hard_questions();
  for (Question& question : questions)
    question.window = std::max<std::int64_t>(question.window, 32);
  EXPECT_GT(screened_share(questions, always), 0.3);
  join::Tuning small_tiles = always;
  small_tiles.most_tile_cells = 1;
  EXPECT_GT(screened_share(questions, small_tiles), 0.3);
}

TEST_P(Screen, MatchesOnMixturesOfFaults) {
  std::vector<Question> questions;
  for (Question& question : random_questions(600)) {
    if (question.window >= 32) questions.push_back(std::move(question));
  }
  EXPECT_GT(screened_share(questions, always), 0.3);
}

TEST_P(Screen, MatchesWithTheCheaperPlans) {
  for (const std::size_t plan : {1, 2}) {
    join::Tuning tuning = always;
    tuning.screen_plan = plan;
    std::vector<Question> questions = hard_questions();
    for (Question& question : questions)
      question.window = std::max<std::int64_t>(question.window, 32);
    Dice dice(5);
    for (const std::int64_t window : {32, 100, 256, 400, 1024}) {
      questions.push_back({faulty_walk(dice), window});
      questions.push_back({faulty_walk(dice), window, dice.walk(9000), {.normalize = false}});
    }
    EXPECT_GT(screened_share(questions, tuning), 0.3) << plan;
  }
}

TEST_P(Screen, MatchesWithEveryNumberOfFeatures) {
  Dice dice(3);
  for (const std::int64_t window : {33, 66, 67, 100, 200, 256, 267, 390, 512, 700, 3000}) {
    const Series faulty = faulty_walk(dice);
    const std::vector<Question> questions{
        {dice.noise(20'000), window},
        {faulty, window},
        {faulty, window, {}, {.normalize = false}},
        {dice.walk(9000), window, dice.walk(25'000)},
        {dice.walk(12'000), window, {}, {.k = 3, .left_right = true}}};
    EXPECT_GT(screened_share(questions, always), 0.3) << window;
  }
}

/// Averaging leaves little of noise, so every pair of long windows is a hit.
TEST_P(Screen, GivesWayToSweepsWhereItRulesOutLittle) {
  Dice dice(4);
  EXPECT_GT(screened_share({{dice.walk(300'000), 2048}}, {}), 0.9);
  EXPECT_LT(screened_share({{dice.noise(300'000), 2048}}, {}), 0.5);
}

/// A core says nothing of a window that has a spike just outside it.
TEST_P(Screen, LeavesWindowsWithSpikesToASweep) {
  Dice dice(8);
  Series spiky = dice.noise(200'000);
  for (std::int64_t t = 5000; t < std::ssize(spiky); t += 10'000) spiky[t] = 1000;
  for (const Question& question : {Question{spiky, 256}, Question{dice.noise(150'000), 256, spiky},
                                   Question{spiky, 256, dice.noise(150'000)}}) {
    EXPECT_GT(screened_share({question}, {}), 0.5);
  }
  EXPECT_GT(expect_same_as_cpu({{spiky, 256}}, {device()})[GRADE_FLOAT64].cells, 0);
}

/// Small enough for compute-sanitizer, and it launches every build of every kernel.
TEST_P(Screen, MatchesOnATinySeries) {
  Dice dice(5);
  for (const std::int64_t window : {40, 100, 190, 256, 380, 2100}) {
    const Series a = dice.walk(2 * window + 700);
    EXPECT_EQ(screened_share({{a, window}, {a, window, dice.walk(window + 300)}}, always), 1);
    EXPECT_GT(screened_share({{a, window, {}, {.normalize = false}}}, always), 0);
  }
}

KALTA_TEST_ON_DEVICES(Screen, std::vector<std::string>{"cuda:0"});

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
