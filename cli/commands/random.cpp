#include "kalta/random.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <utility>

#include "command.hpp"
#include "compute.hpp"
#include "kalta/npy.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

/// Values are made and written this many at a time, so that memory does not limit the count.
constexpr std::int64_t batch_size = std::int64_t{1} << 22;

std::size_t size_of(DType dtype) {
  return dtype == DType::float64 || dtype == DType::uint64 ? 8 : 4;
}

class Random : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("-g,--generator", "NAME", generator_,
                     "xorwow (the default), mrg32k3a, mtgp32, mt19937, philox, sobol32, "
                     "scrambled_sobol32, sobol64 or scrambled_sobol64");
    arguments.option("-n,--count", "N", count_, "How many values to write").required();
    arguments.option("--seed", "S", options_.seed, "The default is 0");
    arguments.option("--offset", "O", options_.offset, "Skip this many raw words or Sobol points");
    arguments.option("--ordering", "NAME", ordering_,
                     "default, best, seeded, legacy, dynamic or, for Sobol, quasi_default");
    arguments.option("--dimensions", "D", options_.dimensions,
                     "For Sobol: write N/D points, one dimension after another");
    arguments
        .option("--scramble", "WHOSE", scramble_,
                "For scrambled Sobol: kalta (the default, seeded) or curand (from libcurand)")
        .one_of({"kalta", "curand"});
    arguments.option("--distribution", "NAME", distribution_, "The default is uniform")
        .one_of({"bits", "uniform", "normal", "lognormal", "poisson"});
    arguments
        .option("--dtype", "TYPE", dtype_,
                "For uniform, normal and lognormal; the default is float64")
        .one_of({"float32", "float64"});
    arguments.option("--mean", "X", mean_, "For normal and lognormal; the default is 0");
    arguments.option("--stddev", "X", stddev_, "For normal and lognormal; the default is 1");
    arguments.option("--lambda", "X", lambda_, "For poisson; the default is 1");
    arguments.option("-o,--output", "OUT.npy", path_, "A NumPy file, or - for standard output")
        .required();
    compute_.declare(arguments);
  }

  void run() override {
    Execution execution = compute_.execution();
    const auto on_progress = std::exchange(execution.on_progress, nullptr);
    if (ordering_) options_.ordering = random::parse_ordering(*ordering_);
    if (scramble_ == "curand") options_.scramble = random::Scramble::curand;
    random::Generator generator(generator_, options_, execution);
    const random::Distribution distribution = choose_distribution();
    const DType dtype = choose_dtype(generator);
    // Splitting a call would rearrange a Sobol generator's dimensions.
    const random::DeviceArray batch(options_.dimensions > 1 ? count_ : std::min(count_, batch_size),
                                    dtype, "cpu");
    check_disk_space(dtype);

    Output output(path_);
    const auto start = std::chrono::steady_clock::now();
    std::int64_t done = 0;
    do {
      const std::int64_t size = std::min(batch.size(), count_ - done);
      generator.fill({batch.data(), dtype, size}, distribution);
      // Only now, so that a refusal sends nothing down a pipe.
      if (done == 0) output.write(npy_header(dtype, {count_}));
      output.write({static_cast<const char*>(batch.data()), size * size_of(dtype)});
      done += size;
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      on_progress({done == count_ ? 1 : static_cast<double>(done) / static_cast<double>(count_),
                   elapsed.count()});
    } while (done < count_);
    output.commit();
    print_notes(generator.algorithm());
  }

 private:
  [[nodiscard]] bool is_whole() const {
    return distribution_ == "bits" || distribution_ == "poisson";
  }

  [[nodiscard]] random::Distribution choose_distribution() const {
    const bool has_moments = distribution_ == "normal" || distribution_ == "lognormal";
    if ((mean_ || stddev_) && !has_moments) {
      throw InvalidArgument("random: --mean and --stddev need --distribution normal or lognormal");
    }
    if (lambda_ && distribution_ != "poisson") {
      throw InvalidArgument("random: --lambda needs --distribution poisson");
    }
    if (distribution_ == "bits") return random::Bits{};
    if (distribution_ == "uniform") return random::Uniform{};
    if (distribution_ == "poisson") return random::Poisson{lambda_.value_or(1)};
    if (distribution_ == "normal") return random::Normal{mean_.value_or(0), stddev_.value_or(1)};
    return random::LogNormal{mean_.value_or(0), stddev_.value_or(1)};
  }

  [[nodiscard]] DType choose_dtype(const random::Generator& generator) const {
    if (is_whole()) return distribution_ == "bits" ? generator.bits_dtype() : DType::uint32;
    return dtype_ == "float32" ? DType::float32 : DType::float64;
  }

  /// Leaves a path that is not a file's, or cannot be examined, for Output to deal with.
  void check_disk_space(DType dtype) const {
    namespace fs = std::filesystem;
    std::error_code error;
    if (path_ == "-" || fs::is_other(path_, error)) return;
    const std::uintmax_t free =
        fs::space(fs::absolute(path_, error).parent_path(), error).available;
    if (error || static_cast<std::uintmax_t>(count_) <= free / size_of(dtype)) return;
    throw random::StatusError(
        random::Status::allocation_failed,
        fmt::format("random: {} values need {:.4g} GB, but only {:.4g} GB is free for {}; use a "
                    "smaller --count",
                    count_,
                    1e-9 * static_cast<double>(count_) * static_cast<double>(size_of(dtype)),
                    1e-9 * static_cast<double>(free), path_));
  }

  void print_notes(random::Algorithm algorithm) const {
    if (dtype_ && is_whole()) {
      print_message("note",
                    fmt::format("--dtype is ignored, as {} gives whole numbers", distribution_));
    }
    if (options_.ordering == random::Ordering::dynamic) {
      print_message("note", "the dynamic ordering is Kalta's own, so the values are not cuRAND's");
    }
    const bool is_scrambled = algorithm == random::Algorithm::scrambled_sobol32 ||
                              algorithm == random::Algorithm::scrambled_sobol64;
    if (is_scrambled && !scramble_) {
      print_message("note", "the scramble is Kalta's own; --scramble curand gives cuRAND's points");
    }
    if (!is_scrambled && scramble_) {
      print_message("note", "--scramble is ignored, as the generator is not a scrambled one");
    }
  }

  std::string generator_ = "xorwow";
  std::int64_t count_ = 0;
  random::GeneratorOptions options_;
  std::optional<std::string> ordering_;
  std::optional<std::string> scramble_;
  std::string distribution_ = "uniform";
  std::optional<std::string> dtype_;
  std::optional<double> mean_;
  std::optional<double> stddev_;
  std::optional<double> lambda_;
  std::string path_;
  ComputeOptions compute_;
};

const Registration random_command("random",
                                  "Write a random stream, equal to cuRAND's, as a NumPy file",
                                  std::make_unique<Random>());

}  // namespace
}  // namespace kalta::cli
