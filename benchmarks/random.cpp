// Kalta's random streams beside cuRAND's, as a Markdown table.
//
//   bench_random [DEVICE [LOG2_COUNT [all]]] [| python benchmarks/table.py --chart FILE.svg]
//
// On "cpu/1", the default, the peer is cuRAND's host generator, which has one thread. On a CUDA
// device it is cuRAND's device generator. Both write to the same memory, on the device. "all" adds
// the other orderings and Sobol generators, which the geometric mean leaves out.

#include "kalta/random.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "support/real_curand.hpp"

#if KALTA_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

using namespace kalta;
using namespace kalta::random;
using testing::RealCurand;

struct Stream {
  Algorithm algorithm;
  Ordering ordering = Ordering::pseudo_default;
  bool is_main = true;
};

constexpr Stream streams[] = {{Algorithm::xorwow},
                              {Algorithm::mrg32k3a},
                              {Algorithm::mtgp32},
                              {Algorithm::mt19937},
                              {Algorithm::philox},
                              {Algorithm::sobol32, Ordering::quasi_default},
                              {Algorithm::scrambled_sobol32, Ordering::quasi_default, false},
                              {Algorithm::sobol64, Ordering::quasi_default, false},
                              {Algorithm::scrambled_sobol64, Ordering::quasi_default, false},
                              {Algorithm::mrg32k3a, Ordering::legacy, false},
                              {Algorithm::mtgp32, Ordering::legacy, false},
                              {Algorithm::xorwow, Ordering::dynamic, false},
                              {Algorithm::mrg32k3a, Ordering::dynamic, false},
                              {Algorithm::mtgp32, Ordering::dynamic, false},
                              {Algorithm::philox, Ordering::dynamic, false}};

struct Column {
  std::string_view name;
  Distribution distribution;
  DType dtype;
  /// How far the two libraries' values may differ. cuRAND's normal doubles from MTGP32 are floats.
  double tolerance;
};

const Column columns[] = {{"Uniform float", Uniform{}, DType::float32, 0},
                          {"Normal float", Normal{}, DType::float32, 4e-6},
                          {"Normal double", Normal{}, DType::float64, 4e-6}};

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median, in billions of values a second. `spread` grows to the widest middle range yet.
double rate_of(const std::function<void()>& work, std::int64_t count, double& spread) {
  std::vector<double> seconds(5);
  for (double& run : seconds) run = seconds_for(work);
  std::ranges::sort(seconds);
  spread = std::max(spread, (seconds[3] - seconds[1]) / seconds[2]);
  return 1e-9 * static_cast<double>(count) / seconds[2];
}

void wait_for(const Device& device) {
#if KALTA_HAS_CUDA
  if (device.backend() == Backend::cuda) cudaDeviceSynchronize();
#else
  static_cast<void>(device);
#endif
}

/// The array's last values, which depend on all the work before them.
std::vector<double> last_values(const DeviceArray& array) {
  const std::int64_t count = std::min<std::int64_t>(array.size(), 1 << 20);
  const std::int64_t width = array.dtype() == DType::float32 ? 4 : 8;
  const void* first = static_cast<const char*>(array.data()) + (array.size() - count) * width;
  std::vector<double> copy(count);
#if KALTA_HAS_CUDA
  if (array.device().backend() == Backend::cuda) {
    cudaMemcpy(copy.data(), first, count * width, cudaMemcpyDeviceToHost);
    first = copy.data();
  }
#endif
  return SeriesView(first, array.dtype(), count, width).to_float64();
}

class Benchmark {
 public:
  Benchmark(const Device& device, std::int64_t count) : device_(device), count_(count) {}

  void print_row(const Stream& stream) {
    const bool is_sobol = stream.ordering == Ordering::quasi_default;
    const GeneratorOptions options{
        .seed = is_sobol ? 0U : 1234U,
        .ordering = stream.ordering,
        .scramble = RealCurand::is_present() ? Scramble::curand : Scramble::kalta};
    const bool is_cuda = device_.backend() == Backend::cuda;
    const bool has_peer =
        RealCurand::is_present() &&
        (is_cuda || (device_.backend() == Backend::cpu && stream.ordering != Ordering::dynamic));

    std::optional<Generator> ours;
    std::optional<RealCurand> peer;
    DeviceArray one(1, DType::float32, device_);
    fmt::print("| {}{} | {:.1f}", to_string(stream.algorithm),
               is_sobol || stream.is_main ? "" : fmt::format(" {}", to_string(stream.ordering)),
               1e3 * seconds_for([&] {
                 ours.emplace(stream.algorithm, options, Execution{.device = device_})
                     .fill(one, Uniform{});
               }));
    if (has_peer) {
      fmt::print(" / {:.1f}",
                 1e3 * seconds_for([&] {
                   peer.emplace(stream.algorithm, options, is_cuda).fill(one, Uniform{});
                   wait_for(device_);
                 }));
    }
    // Both libraries are at their best when a call starts at a round place in the stream.
    DeviceArray rest((1 << 20) - 1, DType::float32, device_);
    ours->fill(rest, Uniform{});
    if (peer) peer->fill(rest, Uniform{});

    for (const Column& column : columns) print_cell(stream, column, *ours, peer ? &*peer : nullptr);
    fmt::print(" |\n");
    std::fflush(stdout);
  }

  void print_summary() const {
    fmt::print("\nThe widest spread of the middle three of five runs was {:.0f}%.\n",
               100 * spread_);
    if (ratios_.empty()) return;
    double sum = 0;
    for (const double ratio : ratios_) sum += std::log(ratio);
    fmt::print("Over the first six rows{}: geometric mean {:.2f}x, lowest {:.2f}x.\n",
               device_.is_gpu() ? "" : "' floats",
               std::exp(sum / static_cast<double>(ratios_.size())), std::ranges::min(ratios_));
  }

  [[nodiscard]] bool agrees() const { return agrees_; }

 private:
  void print_cell(const Stream& stream, const Column& column, Generator& ours, RealCurand* peer) {
    DeviceArray values(count_, column.dtype, device_);
    const auto run_ours = [&] { ours.fill(values, column.distribution); };
    const auto run_peer = [&] {
      peer->fill(values, column.distribution);
      wait_for(device_);
    };
    // The warm-up is also the check.
    run_ours();
    const std::vector<double> answer = peer ? last_values(values) : std::vector<double>{};
    const double rate = rate_of(run_ours, count_, spread_);
    fmt::print(" | {:.3g}", rate);
    if (peer == nullptr) return fmt::print(" |");

    run_peer();
    const bool is_same = stream.ordering == Ordering::dynamic ||
                         std::ranges::equal(answer, last_values(values), [&](double a, double b) {
                           return std::abs(a - b) <= column.tolerance;
                         });
    agrees_ &= is_same;
    const double peer_rate = rate_of(run_peer, count_, spread_);
    fmt::print(" / {:.3g} | {:.2f}x{}", peer_rate, rate / peer_rate,
               is_same ? "" : " DIFFERENT VALUES");
    if (stream.is_main && (device_.is_gpu() || column.dtype == DType::float32)) {
      ratios_.push_back(rate / peer_rate);
    }
  }

  Device device_;
  std::int64_t count_;
  std::vector<double> ratios_;
  double spread_ = 0;
  bool agrees_ = true;
};

}  // namespace

int main(int argc, char** argv) try {
  const Device device(argc > 1 ? argv[1] : "cpu/1");
  const int log2_count = std::clamp(argc > 2          ? std::stoi(argv[2])
                                    : device.is_gpu() ? 29
                                                      : 24,
                                    2, 40);
  fmt::print("{}, 2^{} values a call. Rates are billions of values a second, Kalta / cuRAND.\n\n",
             device.name(), log2_count);
  fmt::print("| Stream | First value, ms ");
  for (const Column& column : columns) fmt::print("| {0}, rate | {0} ", column.name);
  fmt::print("|\n|---|---|---|---|---|---|---|---|\n");
  Benchmark benchmark(device, std::int64_t{1} << log2_count);
  for (const Stream& stream : streams) {
    if (stream.is_main || argc > 3) benchmark.print_row(stream);
  }
  benchmark.print_summary();
  return benchmark.agrees() ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_random: {}\n", error.what());
  return 1;
}
