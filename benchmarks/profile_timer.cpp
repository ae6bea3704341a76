// Times whole calls of a join for the benchmark scripts, and prints one JSON object.

#include <fmt/core.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "join/nearest_reduction.hpp"
#include "kalta/multichannel.hpp"
#include "kalta/tallies.hpp"
#include "mining/pruning.hpp"

namespace {

struct Arguments {
  std::vector<std::string> files;
  std::string job = "nearest";
  std::int64_t window = 256;
  bool plain = false;
  std::string device = "cpu";
  int threads = 0;
  int runs = 3;
  bool avx2 = false;
  kalta::join::Tuning tuning;
  std::string output;
};

std::vector<double> read_raw(const std::string& path) {
  std::vector<double> values(std::filesystem::file_size(path) / sizeof(double));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), std::ssize(values) * sizeof(double));
  return values;
}

void write_raw(const std::string& path, const kalta::MatrixProfile& profile) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(profile.distance.data()),
             std::ssize(profile.distance) * sizeof(double))
      .write(reinterpret_cast<const char*>(profile.index.data()),
             std::ssize(profile.index) * sizeof(std::int64_t));
}

/// getrusage would count the peak of the process that started this one.
std::int64_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  std::int64_t kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

/// What a job other than the nearest neighbors finds goes in the distances.
kalta::join::Outcome run_job(const Arguments& arguments,
                             const std::vector<kalta::SeriesView>& series) {
  const kalta::Execution execution{arguments.device, arguments.threads};
  const std::int64_t window = arguments.window;
  if (arguments.job == "sums")
    return {{.distance = kalta::sum_profile(series[0], window, {}, execution).sum}};
  if (arguments.job == "summary")
    return {
        {.distance = kalta::matrix_summary(series[0], window, {}, execution).correlation.values}};
  if (arguments.job == "channels")
    return {kalta::multichannel_profile(series, window, {}, execution).profiles.back()};
  const kalta::join::Request request{series, window, {.normalize = !arguments.plain}};
  if (arguments.job == "nearest") return find_nearest(request, execution, arguments.tuning);
  kalta::join::Outcome outcome;
  const auto add = [&](const auto& found) {
    outcome.profile.distance.push_back(found.distance);
    outcome.profile.index.push_back(found.start);
  };
  if (arguments.job == "discords") {
    std::ranges::for_each(kalta::mining::discords_of(request, 10, execution, arguments.tuning),
                          add);
    return outcome;
  }
  for (const kalta::Motif& motif :
       kalta::mining::motifs_of(request, {10}, execution, arguments.tuning))
    std::ranges::for_each(motif.occurrences, add);
  return outcome;
}

void run(const Arguments& arguments) {
  if (arguments.avx2) hwy::DisableTargets(HWY_AVX2 - 1);
  std::vector<std::vector<double>> values;
  for (const std::string& file : arguments.files) values.push_back(read_raw(file));
  const std::vector<kalta::SeriesView> series(values.begin(), values.end());

  std::vector<double> seconds;
  kalta::join::Outcome outcome;
  for (int count = 0; count < arguments.runs; ++count) {
    outcome = {};
    const auto began = std::chrono::steady_clock::now();
    outcome = run_job(arguments, series);
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  }
  if (!arguments.output.empty()) write_raw(arguments.output, outcome.profile);

  std::vector<std::array<double, 3>> efforts;
  for (const auto& [cells, suspects, measured] : outcome.report.efforts) {
    efforts.push_back({cells, suspects, measured});
  }
  fmt::print(
      R"({{"seconds": {}, "search_seconds": {}, "efforts": {}, "peak_bytes": {}, "device": "{}"}})"
      "\n",
      seconds, outcome.report.search_seconds, efforts, peak_bytes(), outcome.profile.device);
}

}  // namespace

int main(int count, char** words) {
  Arguments arguments;
  CLI::App app("Times the matrix profile");
  app.add_option("files", arguments.files, "Files of raw float64: the series, or the channels")
      ->required();
  app.add_option("--job", arguments.job)
      ->check(CLI::IsMember({"nearest", "sums", "summary", "channels", "discords", "motifs"}));
  app.add_option("--window", arguments.window);
  app.add_flag("--no-normalize", arguments.plain);
  app.add_option("--device", arguments.device);
  app.add_option("--threads", arguments.threads);
  app.add_option("--runs", arguments.runs);
  app.add_flag("--avx2", arguments.avx2, "Use nothing wider");
  app.add_option("--least-grade", arguments.tuning.least_grade, "1 for float64, 2 to walk");
  app.add_flag("!--no-tensor-cores", arguments.tuning.tensor_cores);
  app.add_flag_callback("--no-screen",
                        [&] { arguments.tuning.screening = kalta::join::Screening::never; });
  app.add_flag_callback("--no-pruning",
                        [&] { arguments.tuning.pruning = kalta::join::Screening::never; });
  app.add_option("--output", arguments.output, "For the raw distances, then the raw indices");
  CLI11_PARSE(app, count, words);
  try {
    run(arguments);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
