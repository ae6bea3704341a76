#include "kalta/surrogates.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>
#include <random>

#include "core/fourier.hpp"
#include "kalta/error.hpp"
#include "support/devices.hpp"

namespace kalta {
namespace {

using Values = std::vector<double>;
using Spectrum = std::vector<std::complex<double>>;
using enum SurrogateMethod;

constexpr SurrogateMethod methods[] = {shuffle, block_shuffle, iaaft, iaaft_differences};

Values autoregressive(std::size_t size) {
  std::mt19937 engine(size);
  std::normal_distribution<double> noise;
  Values values(size);
  double last = 0;
  for (double& value : values) value = last = 0.9 * last + noise(engine);
  return values;
}

Values sorted(Values values) {
  std::ranges::sort(values);
  return values;
}

Values differences(Values values) {
  std::adjacent_difference(values.begin(), values.end(), values.begin());
  return {values.begin() + 1, values.end()};
}

Spectrum naive_transform(const Values& values) {
  const std::size_t n = values.size();
  Spectrum spectrum(n);
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t i = 0; i < n; ++i) {
      spectrum[k] +=
          values[i] * std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(i * k % n) /
                                          static_cast<double>(n));
    }
  }
  return spectrum;
}

/// The distance between two series' Fourier amplitudes, as a share of the first's. The mean is left
/// out.
double spectral_error(const Values& a, const Values& b) {
  const Spectrum first = naive_transform(a), second = naive_transform(b);
  double error = 0, total = 0;
  for (std::size_t k = 1; k < a.size(); ++k) {
    error += std::pow(std::abs(first[k]) - std::abs(second[k]), 2);
    total += std::norm(first[k]);
  }
  return std::sqrt(error / total);
}

TEST(Fourier, EqualsTheDefinitionAtAnyLength) {
  for (const std::size_t size : {1, 2, 3, 31, 37, 60, 74, 256, 499}) {
    const Values values = autoregressive(size);
    const Spectrum expected = naive_transform(values);
    Spectrum spectrum(values.begin(), values.end());
    detail::Fourier fourier(size);
    fourier.forward(spectrum);
    for (std::size_t k = 0; k < size; ++k)
      ASSERT_LT(std::abs(spectrum[k] - expected[k]), 1e-11) << size;
    fourier.backward(spectrum);
    for (std::size_t i = 0; i < size; ++i)
      ASSERT_NEAR(spectrum[i].real() / size, values[i], 1e-13) << size;
  }
}

TEST(Surrogates, ShufflesAreUniform) {
  std::map<Values, int> counts;
  for (const Values& each : surrogates(Values{1, 2, 3}, 1800, {.method = shuffle})) ++counts[each];
  ASSERT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 300, 65);  // Four standard errors.
}

TEST(Surrogates, BlocksStayWhole) {
  Values ramp(103);
  std::iota(ramp.begin(), ramp.end(), 0);
  for (const std::optional<std::int64_t> length : {std::optional<std::int64_t>(7), {}}) {
    const Values result = surrogate(ramp, {.method = block_shuffle, .block_length = length});
    EXPECT_NE(result, ramp);
    EXPECT_EQ(sorted(result), ramp);
    for (std::size_t i = 1; i < result.size(); ++i) {
      EXPECT_TRUE(std::fmod(result[i], length.value_or(11)) == 0 || result[i] == result[i - 1] + 1);
    }
  }
}

TEST(Surrogates, IaaftKeepsTheValuesAndTheSpectrum) {
  for (const std::size_t size : {512, 509}) {
    const Values series = autoregressive(size), result = surrogate(series);
    EXPECT_EQ(sorted(result), sorted(series));
    EXPECT_LT(spectral_error(series, result), 0.03);
    EXPECT_GT(spectral_error(series, surrogate(series, {.method = shuffle})), 0.5);
    const double overlap = std::inner_product(series.begin(), series.end(), result.begin(), 0.0);
    EXPECT_LT(overlap, 0.5 * std::inner_product(series.begin(), series.end(), series.begin(), 0.0));
  }
}

TEST(Surrogates, IaaftIgnoresScaleAndOffset) {
  const Values series = autoregressive(300);
  for (const auto& [scale, offset] : {std::pair{1e307, 0.0}, {1e-310, 0.0}, {1.0, 1e13}}) {
    Values moved = series;
    for (double& value : moved) value = value * scale + offset;
    Values result = surrogate(moved);
    for (double& value : result) value = (value - offset) / scale;
    EXPECT_LT(spectral_error(series, result), 0.04) << scale;
  }
}

TEST(Surrogates, AWalkKeepsItsEndsAndItsStepsSpectrum) {
  Values walk = autoregressive(400);
  std::partial_sum(walk.begin(), walk.end(), walk.begin());
  const Values result = surrogate(walk, {.method = iaaft_differences});
  EXPECT_NE(result, walk);
  EXPECT_EQ(result.front(), walk.front());
  EXPECT_NEAR(result.back(), walk.back(), 1e-10);
  EXPECT_LT(spectral_error(differences(walk), differences(result)), 0.03);
}

TEST(Surrogates, APrimeLengthIsNotQuadratic) {
  // 4e10 terms, had each transform been direct.
  const Values series = autoregressive(200003);
  EXPECT_EQ(sorted(surrogate(series, {.max_iterations = 1})), sorted(series));
}

TEST(Surrogates, DependOnlyOnTheSeedAndTheirPlace) {
  const Values series = autoregressive(100);
  for (const SurrogateMethod method : methods) {
    const auto five = surrogates(series, 5, {.method = method, .seed = 1});
    const auto two = surrogates(series, 2, {.method = method, .seed = 1}, {.threads = 1});
    EXPECT_EQ(five[0], two[0]);
    EXPECT_EQ(five[1], two[1]);
    EXPECT_NE(five[0], five[1]);
    EXPECT_NE(five[0], surrogate(series, {.method = method, .seed = 2}));
  }
}

TEST(Surrogates, GapsStayAndFlatSeriesAreTheirOwn) {
  Values series = autoregressive(50);
  series[0] = NAN;
  series[20] = -INFINITY;
  for (const SurrogateMethod method : methods) {
    const Values result = surrogate(series, {.method = method});
    EXPECT_TRUE(std::isnan(result[0]));
    EXPECT_EQ(result[20], -INFINITY);
    EXPECT_EQ(std::ranges::count_if(result, [](double x) { return std::isfinite(x); }), 48);
    for (const Values& flat : {Values{4}, Values(2, 0), Values(40, -3)}) {
      EXPECT_EQ(surrogate(flat, {.method = method}), flat);
    }
  }
}

TEST(Surrogates, BadArgumentsAreRefused) {
  const Values series = autoregressive(10);
  EXPECT_THROW(surrogate(Values{}), InvalidArgument);
  EXPECT_THROW(surrogate(Values{NAN}), InvalidArgument);
  EXPECT_THROW(surrogates(series, -1), InvalidArgument);
  EXPECT_THROW(surrogates(series, INT64_MAX), InvalidArgument);
  EXPECT_THROW(surrogate(series, {.max_iterations = 0}), InvalidArgument);
  EXPECT_THROW(surrogate(series, {.method = block_shuffle, .block_length = 0}), InvalidArgument);
  EXPECT_THROW(surrogate(series, {.method = block_shuffle, .block_length = 11}), InvalidArgument);
  EXPECT_THROW(surrogate(Values{1e308, -1e308}, {.method = iaaft_differences}), InvalidArgument);

  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(surrogate(series, {}, {.stop = source.get_token()}), Cancelled);
}

TEST(Surrogates, ADeviceThatWouldNotDoTheWorkIsRefused) {
  KALTA_SKIP_WITHOUT("opencl:0");
  const Values series = autoregressive(10);
  EXPECT_THROW(surrogate(series, {}, {.device = "opencl:0"}), DeviceUnavailable);
  EXPECT_EQ(surrogate(series, {}, {.device = "opencl:0,cpu"}), surrogate(series));
}

}  // namespace
}  // namespace kalta
