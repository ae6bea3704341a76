// What surrounds the search: arguments, progress, limits, failing devices and checkpoints.

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "backend/memory.hpp"
#include "join/checkpoint_file.hpp"
#include "join/questions.hpp"
#include "join/tiles.hpp"
#include "kalta/multichannel.hpp"
#include "kalta/search.hpp"
#include "kalta/snippets.hpp"
#include "kalta/tallies.hpp"
#include "support/opencl_faults.hpp"

namespace kalta::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

template <class Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const InvalidArgument& error) {
    return error.what();
  }
  return "nothing was refused";
}

std::string refusal_of(const Question& question) {
  return refusal([&] { ask(question); });
}

TEST(Arguments, AreRefusedWithTheCauseAndTheCure) {
  const Series a = Dice(1).walk(100);
  const std::vector<std::pair<Question, std::string>> cases{
      {{a, 2}, "at least 3"},
      {{a, 80}, "at most 79"},
      {{a, 50, Series(20, 1)}, "second series has 20 points"},
      {{Series(), 8}, "use a longer series"},
      {{Series(100, NAN), 8}, "NaN"},
      {{a, 8, {}, {.exclusion = -1}}, "0 or more"},
      {{a, 8, {}, {.exclusion = INT64_MAX}}, "smaller exclusion"},
      {{Series(100, 1), 8, {}, {.skip_constant = true}}, "constant"},
      {{a, 8, {}, {.k = 0}}, "from 1 to 1024"},
      {{a, 8, a, {.left_right = true}}, "self-join"},
      {{a, 8, {}, {.time_budget = NAN}}, "positive number of seconds"}};
  for (const auto& [question, words] : cases) EXPECT_THAT(refusal_of(question), HasSubstr(words));
  const SeriesView endless(a.data(), DType::float64, std::int64_t{1} << 50, 0);
  EXPECT_THAT(refusal([&] { matrix_profile(endless, 8); }), HasSubstr("GB of memory"));
}

TEST(Arguments, MayBeOfAnyNumericType) {
  Series whole = Dice(2).walk(300);
  for (double& x : whole) x = std::round(3 * x);
  std::vector<std::int64_t> nanoseconds;
  for (const double x : whole) nanoseconds.push_back((std::int64_t{1} << 60) + std::llround(x));
  const MatrixProfile expected = matrix_profile(whole, 16);
  EXPECT_TRUE(
      same_bytes(matrix_profile(std::vector<float>(whole.begin(), whole.end()), 16), expected));
  EXPECT_TRUE(
      same_bytes(matrix_profile(std::vector<int>(whole.begin(), whole.end()), 16), expected));
  EXPECT_TRUE(is_exact({whole, 16}, matrix_profile(nanoseconds, 16)));
}

TEST(ManySeries, GiveWhatEachGivesAlone) {
  Dice dice(3);
  std::vector<Series> series{dice.walk(3000)};
  for (int count = 0; count < 40; ++count) series.push_back(dice.walk(dice.between(30, 400)));
  const auto all = [&] {
    return matrix_profiles(std::vector<SeriesView>(series.begin(), series.end()), 12, {.k = 2});
  };
  const std::vector<MatrixProfile> profiles = all();
  for (std::size_t s = 0; s < series.size(); ++s) {
    EXPECT_TRUE(same_bytes(profiles.at(s), matrix_profile(series[s], 12, {.k = 2}))) << s;
  }
  series[7].assign(50, NAN);
  EXPECT_THAT(refusal(all), HasSubstr("series 7"));
}

// Whichever poll the exception comes through, it must reach the workers.
TEST(Progress, AnExceptionFromTheFirstReportStopsEveryThread) {
  const Series endless = Dice(2).noise(2'000'000);
  for (int attempt = 0; attempt < 4; ++attempt) {
    int reports = 0;
    const auto stop = [&](const Progress&) {
      if (reports++ == attempt) throw std::out_of_range("stop");
      std::this_thread::sleep_for(std::chrono::milliseconds(55));
    };
    EXPECT_THROW(sum_profile(endless, 32, {}, {.device = "cpu", .on_progress = stop}),
                 std::out_of_range);
  }
}

TEST(Progress, RisesUntilTheCallerStopsTheJob) {
  const Series a = Dice(4).walk(700'000);
  std::stop_source stop;
  std::vector<double> fractions;
  const auto watch = [&](const Progress& progress) {
    fractions.push_back(progress.fraction);
    if (progress.fraction > 0) stop.request_stop();
  };
  EXPECT_THROW(matrix_profile(a, 16, {}, {"cpu", 0, watch, {}, stop.get_token()}), Cancelled);
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_LT(fractions.back(), 0.5);

  matrix_profile(SeriesView(a.data(), 500), 16, {}, {"cpu", 0, watch});
  EXPECT_EQ(fractions.back(), 1);
  const auto fail = [](const Progress&) { throw std::range_error("the caller's own"); };
  EXPECT_THROW(matrix_profile(a, 16, {}, {"cpu", 0, fail}), std::range_error);
}

TEST(Rounds, CoverEveryPairOnce) {
  for (const auto& [size, is_triangle] :
       {std::pair(4096, true), {5000, true}, {900, true}, {3100, false}}) {
    const join::Tile whole{{0, size}, {0, is_triangle ? size : 7000}, is_triangle};
    const std::vector<join::Tile> tiles = tiles_in_rounds(whole, 1);
    EXPECT_EQ(cells_of(tiles), whole.cells());
    for (const join::Tile& tile : tiles) EXPECT_EQ(std::ranges::count(tiles, tile), 1);
  }
}

TEST(TimeBudget, GivesTheExactProfileWhenItSuffices) {
  const Question question{Dice(5).walk(9000), 32, {}, {.time_budget = 1e6}};
  const MatrixProfile profile = ask(question).profile;
  EXPECT_EQ(profile.completed, 1);
  EXPECT_TRUE(same_bytes(profile, matrix_profile(question.a, 32)));
}

TEST(TimeBudget, GivesUpperBoundsWhenItRunsOut) {
  const Series a = Dice(5).walk(9000);
  const MatrixProfile early = matrix_profile(a, 32, {.time_budget = 1e-9});
  const MatrixProfile exact = matrix_profile(a, 32);
  EXPECT_EQ(early.completed, 0);
  for (std::int64_t i = 0; i < std::ssize(exact.index); i += 100) {
    EXPECT_GE(early.distance[i], exact.distance[i]);
    const auto window = [&](std::int64_t first) { return SeriesView(&a.at(first), 32); };
    EXPECT_NEAR(matrix_profile(window(i), 32, window(early.index[i])).distance[0],
                early.distance[i], tolerance);
  }
}

using Budget = DeviceTest;

TEST_P(Budget, IsKeptByAJobTenTimesItsSize) {
  constexpr double budget_bytes = 0.7e6;
  Dice dice(6);
  const Question question{dice.walk(300'000), 16, dice.walk(40)};
  // Values, means, norms and ranks alone.
  ASSERT_GT(32.0 * static_cast<double>(question.a.size()), 10 * budget_bytes);
  set_memory_budget_gb(budget_bytes / 1e9);
  detail::memory_ledger(device()).reset_peak();
  const MatrixProfile profile = ask(question, {device()}).profile;
  set_memory_budget_gb(0);
  EXPECT_TRUE(is_exact(question, profile));
  EXPECT_GT(detail::memory_ledger(device()).peak_bytes(), 0);
  EXPECT_LE(detail::memory_ledger(device()).peak_bytes(), budget_bytes);
}

KALTA_TEST_ON_DEVICES(Budget, std::vector<std::string>{"cuda:0", "opencl:0"});

TEST(Failure, OfOneDeviceLeavesItsTilesToTheOthers) {
  KALTA_SKIP_WITHOUT_LAYER();
  const Question question{Dice(7).walk(60'000), 32};
  ask({Dice(7).walk(300), 32}, {"opencl:0"});
  std::vector<std::string> warnings;
  const OpenCLFault fault(Call::launch, /*successes=*/10);
  const auto warn = [&](std::string_view message) { warnings.emplace_back(message); };
  const MatrixProfile profile =
      ask(question, {"cpu,opencl:0", 1, {}, warn}, {.most_tile_cells = 1}).profile;
  EXPECT_GT(fault.failures(), 0);
  EXPECT_TRUE(same_bytes(profile, ask(question).profile));
  EXPECT_EQ(profile.device, "cpu");
  EXPECT_THAT(warnings, ::testing::ElementsAre(HasSubstr("CL_OUT_OF_RESOURCES")));
}

TEST(Failure, OfOneDeviceCountsNoPairTwice) {
  KALTA_SKIP_WITHOUT_LAYER();
  const Series a = Dice(7).walk(60'000);
  const SumProfile expected = sum_profile(a, 32, {}, {"cpu"});
  sum_profile(Dice(7).walk(300), 32, {}, {"opencl:0"});
  const OpenCLFault fault(Call::launch, /*successes=*/10);
  const SumProfile found = sum_profile(a, 32, {}, {"cpu,opencl:0", 1});
  EXPECT_GT(fault.failures(), 0);
  EXPECT_EQ(found.sum, expected.sum);
}

TEST(Failure, OfTheOnlyDeviceIsAnErrorAndLeaksNothing) {
  KALTA_SKIP_WITHOUT_LAYER();
  for (const Call call : {Call::allocate, Call::launch, Call::read}) {
    const OpenCLFault fault(call);
    EXPECT_THROW(ask({Dice(8).walk(300), 32}, {"opencl:0"}), DeviceError);
    EXPECT_EQ(detail::memory_ledger("opencl:0").held_bytes(), 0);
  }
}

/// The same with any standard library, as a stored file must match it.
Series fixed_series(std::int64_t size) {
  Series values;
  std::minstd_rand engine;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (double level = 0; std::ssize(values) < size; values.push_back(level)) {
    level += static_cast<double>(engine() % 201) - 100;
  }
  return values;
}

class Checkpoints : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove(path); }

  [[nodiscard]] std::string content() const {
    std::ifstream in(path, std::ios::binary);
    return {std::istreambuf_iterator(in), {}};
  }

  void expect_refusal(const std::string& bytes, const std::string& words) const {
    std::ofstream(path, std::ios::binary) << bytes;
    EXPECT_THAT(refusal_of(question), HasSubstr(words));
    EXPECT_EQ(content(), bytes);
  }

  fs::path path = fs::path(::testing::TempDir()) / ("kalta-checkpoint-" + std::to_string(getpid()));
  Question question{fixed_series(1300), 20, {}, {.checkpoint = path}};
};

TEST_F(Checkpoints, ResumeToTheSameBytesAfterAnyNumberOfStops) {
  for (const bool normalize : {true, false}) {
    Question plain = long_question(20'000, normalize).question;
    plain.options.k = normalize ? 1 : 2;
    plain.options.left_right = !normalize;
    Question stopped = plain;
    stopped.options.checkpoint = path;
    stopped.options.time_budget = 1e-9;
    MatrixProfile profile = ask(stopped).profile;
    EXPECT_EQ(profile.completed, 0);
    for (double seconds = 0.004; profile.completed < 1; seconds *= 1.5) {
      stopped.options.time_budget = seconds;
      const double before = profile.completed;
      profile = ask(stopped).profile;
      EXPECT_GE(profile.completed, before);
    }
    EXPECT_TRUE(same_bytes(profile, ask(plain).profile));
    EXPECT_EQ(ask(stopped).report.devices.at(0).cells, 0);
    fs::remove(path);
  }
}

TEST_F(Checkpoints, ResumeEveryKindOfJoin) {
  const Series a = Dice(9).walk(600'000);
  const auto first = [&](std::int64_t size) { return SeriesView(a.data(), size); };
  using Job = std::function<Series(const fs::path&, const Execution&)>;
  const std::vector<Job> jobs{
      [&](const fs::path& file, const Execution& e) {
        return sum_profile(first(40'000), 32, {.join{.checkpoint = file}}, e).sum;
      },
      [&](const fs::path& file, const Execution& e) {
        return matrix_summary(first(60'000), 32, {.join{.checkpoint = file}}, e).correlation.values;
      },
      [&](const fs::path& file, const Execution& e) {
        const std::vector<SeriesView> channels{first(20'000), SeriesView(&a.at(50'000), 20'000)};
        return multichannel_profile(channels, 32, {.checkpoint = file}, e).profiles.back().distance;
      },
      [&](const fs::path& file, const Execution& e) {
        return snippets(first(14'000), 100, {.checkpoint = file}, e).snippets.back().distance;
      },
      [&](const fs::path& file, const Execution& e) {
        Series found;
        for (const Match& match :
             search(Dice(10).noise(128), a, {.band = 12, .checkpoint = file}, e)) {
          found.insert(found.end(), {static_cast<double>(match.start), match.distance});
        }
        return found;
      }};
  for (const Job& job : jobs) {
    SCOPED_TRACE(&job - jobs.data());
    std::stop_source stop;
    const auto stop_early = [&](const Progress& progress) {
      if (progress.fraction > 0) stop.request_stop();
    };
    try {
      job(path, {"cpu", 1, stop_early, {}, stop.get_token()});
    } catch (const Cancelled&) {
      // A fast machine may finish first, and then the finished file is resumed.
    }
    ASSERT_TRUE(fs::exists(path));
    EXPECT_EQ(job(path, {"cpu"}), job({}, {"cpu"}));
    EXPECT_THAT(refusal_of(question), HasSubstr("another job"));
    fs::remove(path);
  }
}

TEST_F(Checkpoints, OfVersion1StillResume) {
  for (const std::string device : {"cpu", "opencl:0"}) {
    KALTA_SKIP_WITHOUT(device);
    fs::copy_file(KALTA_TEST_FOLDER "/version1.checkpoint", path,
                  fs::copy_options::overwrite_existing);
    const join::Outcome outcome = ask(question, {device});
    EXPECT_TRUE(is_exact(question, outcome.profile));
    EXPECT_GT(outcome.report.devices.at(0).cells, 0);
    EXPECT_LT(outcome.report.devices.at(0).cells, 0.9 * 1281 * 1281 / 2);
  }
}

TEST_F(Checkpoints, ThatAreDamagedOrForeignAreRefusedAndLeftAlone) {
  ask(question);
  const std::string good = content();
  expect_refusal("time,value\n", "not a Kalta checkpoint");
  expect_refusal(good.substr(0, good.size() - 8), "length");
  for (const auto& [place, words] :
       {std::pair(8, "version"), {16, "another job"}, {39, "length"}, {999, "checksum"}}) {
    std::string flipped = good;
    flipped[place] ^= 2;
    expect_refusal(flipped, words);
  }
  question.a[700] += 1;
  expect_refusal(good, "another job");

  const join::Fingerprint job = join::fingerprint({{question.a}, 20, question.options});
  const std::vector<std::int64_t> none(std::size_t{2} * 1281, -1);
  for (const join::CheckpointFile& impossible :
       {join::CheckpointFile{job, {{0, 9999, 0, 64, 0}}, none},
        {job, {}, std::vector<std::int64_t>(none.size(), 1281)},
        {job, {}, {-1}}}) {
    write_checkpoint(path, impossible);
    expect_refusal(content(), "does not fit");
  }
  question.options.checkpoint = path / "below a file";
  EXPECT_THAT(refusal_of(question), HasSubstr("cannot be read"));
}

}  // namespace
}  // namespace kalta::testing
