// Times whole calls of the matrix profile for benchmarks/matrix_profile.py, and prints one JSON
// object.

#include <fmt/core.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "profile/engine.hpp"

namespace {

struct Arguments {
  std::vector<std::string> files;
  std::int64_t window = 256;
  bool plain = false;
  std::string device = "cpu";
  int threads = 0;
  int runs = 3;
  bool avx2 = false;
  kalta::profile::Tuning tuning;
  std::string output;
};

std::vector<double> read_raw(const std::string& path) {
  std::vector<double> values(std::filesystem::file_size(path) / sizeof(double));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), std::ssize(values) * sizeof(double));
  return values;
}

void write_raw(const std::string& path, const kalta::MatrixProfile& profile) {
  const std::int64_t bytes = std::ssize(profile.index) * sizeof(double);
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(profile.distance.data()), bytes)
      .write(reinterpret_cast<const char*>(profile.index.data()), bytes);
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

void run(const Arguments& arguments) {
  if (arguments.avx2) hwy::DisableTargets(HWY_AVX2 - 1);
  std::vector<std::vector<double>> values;
  for (const std::string& file : arguments.files) values.push_back(read_raw(file));
  const std::vector<kalta::SeriesView> series(values.begin(), values.end());

  std::vector<double> seconds;
  kalta::profile::Outcome outcome;
  for (int count = 0; count < arguments.runs; ++count) {
    outcome = {};
    const auto began = std::chrono::steady_clock::now();
    outcome = kalta::profile::compute({series, arguments.window, {.normalize = !arguments.plain}},
                                      {arguments.device, arguments.threads}, arguments.tuning);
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
  app.add_option("files", arguments.files, "One or two files of raw float64")
      ->required()
      ->expected(1, 2);
  app.add_option("--window", arguments.window);
  app.add_flag("--no-normalize", arguments.plain);
  app.add_option("--device", arguments.device);
  app.add_option("--threads", arguments.threads);
  app.add_option("--runs", arguments.runs);
  app.add_flag("--avx2", arguments.avx2, "Use nothing wider");
  app.add_option("--least-grade", arguments.tuning.least_grade, "1 for float64, 2 to walk");
  app.add_flag("!--no-tensor-cores", arguments.tuning.tensor_cores);
  app.add_flag_callback("--no-screen",
                        [&] { arguments.tuning.screening = kalta::profile::Screening::never; });
  app.add_option("--output", arguments.output, "For the raw distances, then the raw indices");
  CLI11_PARSE(app, count, words);
  try {
    run(arguments);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
