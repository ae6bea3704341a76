// The frame of the portable kernels. Their answers are checked against references in tests/python.

#include <gmock/gmock.h>

#include "backend/memory.hpp"
#include "backend/opencl/runtime.hpp"
#include "embedded/prelude_probe_source.hpp"
#include "kalta/features.hpp"
#include "kalta/normalization.hpp"
#include "kalta/statistics.hpp"
#include "prelude_probe.h"
#include "support/devices.hpp"

namespace kalta::kernels {
namespace {

using Values = std::vector<double>;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Values wiggle(int size) {
  Values values(size);
  for (int i = 0; i < size; ++i) values[i] = std::sin(0.37 * i * i + size);
  return values;
}

void expect_close(const Values& values, const Values& expected) {
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_THAT(values[i], ::testing::NanSensitiveDoubleNear(expected[i], 1e-9)) << i;
  }
}

class PortableKernels : public testing::DeviceTest {
  void TearDown() override { set_memory_budget_gb(0); }
};

// Under Oclgrind, this is what runs every step with a full team and looks for races.
TEST_P(PortableKernels, GiveWhatOneLaneGives) {
  const std::vector<Values> rows = {wiggle(262), {}, wiggle(12)};
  const auto everything = [&](const Execution& on) {
    features::Names names = {"minimal", "number_peaks__n_3", "number_cwt_peaks__n_4",
                             "cwt_coefficients__coeff_1__w_2__wavelet_ricker"};
    for (const char* feature :
         {"binned_entropy", "count_above_mean", "number_crossing_m", "longest_strike_above_mean",
          "has_duplicate", "has_duplicate_max", "index_mass_quantile", "energy_ratio_by_chunks",
          "cid_ce", "linear_trend", "agg_linear_trend", "partial_autocorrelation", "c3",
          "sample_entropy", "max_langevin_fixed_point", "fft_aggregated", "spkt_welch_density"}) {
      names.push_back(features::column_names({feature}).front());
    }
    names.emplace_back("agg_autocorrelation__f_agg_median__maxlag_5");
    return std::vector{features::extract(rows, names, on).values.values,
                       features::local_maxima(rows, on).values,
                       normalization::z_normalize(rows, {}, on).values,
                       statistics::moments(rows, on).kurtosis,
                       statistics::quantile_cut(rows[0], 5, on).labels.values,
                       statistics::covariance({rows[0], rows[0]}, {}, on).values,
                       statistics::cross_correlation(rows[0], rows[2], {.max_lag = 2}, on).values};
  };
  const auto expected = everything({.device = "cpu", .threads = 1});
  const auto results = everything({.device = device()});
  for (std::size_t k = 0; k < results.size(); ++k) {
    SCOPED_TRACE(k);
    expect_close(results[k], expected[k]);
  }
}

TEST_P(PortableKernels, StayWithinTheMemoryBudget) {
  constexpr int budget = 8000;
  std::vector<Values> rows;
  for (int size = 140; size < 150; ++size) rows.push_back(wiggle(size));
  const Batch expected = normalization::z_normalize(rows, {}, {.device = "cpu"});
  set_memory_budget_gb(budget / 1e9);
  detail::MemoryLedger& ledger = detail::memory_ledger(device());
  ledger.reset_peak();
  expect_close(normalization::z_normalize(rows, {}, {.device = device()}).values, expected.values);
  if (device().backend() == Backend::cpu) return;

  EXPECT_GT(ledger.peak_bytes(), 0);
  EXPECT_LE(ledger.peak_bytes(), budget);
  EXPECT_EQ(ledger.held_bytes(), 0);
  EXPECT_THAT([] { normalization::z_normalize(wiggle(budget), {}, {.device = device()}); },
              ThrowsMessage<DeviceUnavailable>(HasSubstr("allows 8000; raise the memory budget")));
}

KALTA_TEST_ON_DEVICES(PortableKernels,
                      std::vector<std::string>{"cpu", "cuda:0", "opencl:0", "opencl:1"});

using LongKernels = testing::DeviceTest;

TEST_P(LongKernels, GiveTheSameInSeveralLaunches) {
  const Values series = wiggle(50'000);
  const features::Names names = {"mean", "sample_entropy", "number_cwt_peaks__n_5", "median"};
  expect_close(features::extract(series, names, {.device = device()}).values.values,
               features::extract(series, names, {.device = "cpu"}).values.values);
}

KALTA_TEST_ON_DEVICES(LongKernels, std::vector<std::string>{"cuda:0", "opencl:0", "opencl:1"});

TEST(PortableKernel, TakesAnySampleTypeAndHonoursAStop) {
  const std::vector<std::int16_t> small = {1, 3};
  const std::vector<float> real = {2, 4, 9};
  EXPECT_EQ(features::mean({small, real}), (Values{2, 5}));
  EXPECT_EQ(features::quantile(BatchView(real.data(), 3, 1), 0.5), (Values{2, 4, 9}));
  EXPECT_EQ(features::cid_ce(small, false), Values{2});
  EXPECT_EQ(features::linear_trend(small, "slope"), Values{2});
  const std::stop_source stopped;
  stopped.request_stop();
  EXPECT_THROW(features::mean(small, {.stop = stopped.get_token()}), Cancelled);
  EXPECT_THROW(features::mean(small, {.device = "cpu,cpu/1"}), DeviceUnavailable);
  Values too_few(1);
  EXPECT_THROW(features::extract_into(too_few, small), InvalidArgument);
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
