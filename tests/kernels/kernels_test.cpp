#include <gmock/gmock.h>

#include <limits>
#include <random>

#include "backend/memory.hpp"
#include "backend/opencl/runtime.hpp"
#include "backend/portable/run.hpp"
#include "embedded/prelude_probe_source.hpp"
#include "naive.hpp"
#include "prelude_probe.h"
#include "support/devices.hpp"

namespace kalta::kernels {
namespace {

using naive::Values;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct Case {
  KernelId kernel;
  Values (*reference)(const Values&, const Values&);
  Values parameters;
};

#define KALTA_ROW(name, outputs, scratch, operations, ...) \
  {KernelId::name, naive::name, {__VA_ARGS__}},
const std::vector<Case> cases = {KALTA_KERNELS(KALTA_ROW)};
#undef KALTA_ROW

Values noise(std::size_t size, double level = 0, double scale = 1) {
  std::mt19937_64 random(size);
  std::normal_distribution<double> normal;
  Values values(size);
  for (double& value : values) value = level + scale * normal(random);
  return values;
}

std::vector<Values> awkward_series() {
  std::vector<Values> all;
  for (const int size : {0, 1, 2, 7, 8, 9, 127, 128, 129, 1000}) all.push_back(noise(size));
  all.insert(all.end(),
             {Values(300, 0.1), noise(300, 1e8), noise(50, 0, 1e200), noise(50, 0, 1e-200)});
  for (const double odd : {std::nan(""), std::numeric_limits<double>::infinity(), 1e12}) {
    for (const int place : {0, 140}) all.emplace_back(noise(150))[place] = odd;
  }
  return all;
}

void expect_matches(const Case& each, const std::vector<Values>& series, const Device& device) {
  const Rows rows = run(each.kernel, std::vector<SeriesView>(series.begin(), series.end()),
                        each.parameters, {.device = device});
  ASSERT_EQ(rows.starts.size(), series.size() + 1);
  for (std::size_t row = 0; row < series.size(); ++row) {
    SCOPED_TRACE(std::string(info(each.kernel).name) + " of series " + std::to_string(row));
    const Values expected = each.reference(series[row], each.parameters);
    ASSERT_EQ(rows[row].size(), expected.size());
    // The reference's own mean is good to 1e-10 on a level of 1e8. Float64 sums of the raw values
    // would miss this by a hundredfold.
    double scale = 0;
    for (const double value : expected) scale = std::fmax(scale, std::abs(value));
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const double tolerance = 1e-10 * std::fmin(scale, std::abs(expected[i]) + 1);
      ASSERT_THAT(rows[row][i], ::testing::NanSensitiveDoubleNear(expected[i], tolerance)) << i;
    }
  }
}

class PortableKernels : public testing::DeviceTest {
  void TearDown() override { set_memory_budget_gb(0); }
};

TEST_P(PortableKernels, MatchTheirReferences) {
  for (const Case& each : cases) {
    expect_matches(each, awkward_series(), device());
    expect_matches(each, {}, device());
    expect_matches(each, {Values()}, device());
  }
}

TEST_P(PortableKernels, StayWithinTheMemoryBudget) {
  constexpr int budget = 8000;
  set_memory_budget_gb(budget / 1e9);
  detail::MemoryLedger& ledger = detail::memory_ledger(device());
  ledger.reset_peak();
  std::vector<Values> series;
  for (int size = 100; size < 150; ++size) series.push_back(noise(size));
  expect_matches(cases[static_cast<int>(KernelId::z_normalize)], series, device());
  if (device().backend() == Backend::cpu) return;

  EXPECT_GT(ledger.peak_bytes(), budget / 2);
  EXPECT_LE(ledger.peak_bytes(), budget);
  EXPECT_EQ(ledger.held_bytes(), 0);
  EXPECT_THAT([] { expect_matches(cases.front(), {noise(budget)}, device()); },
              ThrowsMessage<DeviceUnavailable>(HasSubstr("allows 8000; raise the memory budget")));
}

KALTA_TEST_ON_DEVICES(PortableKernels, testing::single_devices());

TEST(PortableKernel, TakesAnySampleTypeAndHonoursAStop) {
  const std::vector<std::int16_t> small = {1, 3};
  const std::vector<SeriesView> series = {small};
  EXPECT_EQ(run(KernelId::mean_and_deviation, series, {}, {}).values, (Values{2, 1}));
  const std::stop_source stopped;
  stopped.request_stop();
  EXPECT_THROW(run(KernelId::z_normalize, series, {}, {.stop = stopped.get_token()}), Cancelled);
  EXPECT_THROW(run(KernelId::z_normalize, series, {}, {.device = "cpu,cpu/1"}), DeviceUnavailable);
}

using Prelude = testing::DeviceTest;

TEST_P(Prelude, GivesKnownAnswersAndFusesOnlyWhenAsked) {
  constexpr u64 a = 0xF000'0001'8000'0003;
  constexpr u64 b = 0x0000'0100'0000'0004;
  constexpr double x = 1 + 0x1p-30;
  std::vector<u64> out(probe_results);
  if (device().backend() == Backend::cpu) {
    probe(a, b, x, out.data());
  } else {
    const opencl::Buffer<u64> buffer(device(), out.size());
    opencl::Kernel(device(), embedded::prelude_probe_source, "run_probe")
        .launch({}, a, b, x, buffer);
    buffer.read(out);
  }
  EXPECT_THAT(out, ::testing::ElementsAre(0xF000000183, 2, 0x18'0000'003F, 0x38, 23, 8, b,
                                          0x4000'0000, std::bit_cast<u64>(0x1p-29),
                                          std::bit_cast<u64>(0x1p-29 + 0x1p-60)));
}

KALTA_TEST_ON_DEVICES(Prelude, std::vector<std::string>{"cpu", "opencl:0", "opencl:1"});

}  // namespace
}  // namespace kalta::kernels
