// Kalta beside slow, obvious code: the generators as their papers give them, and the C library's
// mathematics in long double.

#include <array>
#include <bitset>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "random/calls.hpp"

namespace kalta::testing {
namespace {

constexpr std::size_t dynamic_lanes = 16384;

Words dynamic_words(Algorithm algorithm, std::int64_t count) {
  return Generator(algorithm, {.seed = 99, .ordering = Ordering::dynamic}).bits(count);
}

using Register = std::array<std::uint32_t, 5>;

Register xorwow_step(const Register& v) {
  const std::uint32_t t = v[0] ^ (v[0] >> 2);
  return {v[1], v[2], v[3], v[4], v[4] ^ (v[4] << 4) ^ t ^ (t << 1)};
}

/// `matrix` has the image of each of the 160 bits.
Register times(const std::vector<Register>& matrix, const Register& v) {
  Register sum{};
  for (int bit = 0; bit < 160; ++bit) {
    for (int k = 0; k < 5; ++k) sum[k] ^= (v[bit / 32] >> bit % 32 & 1) * matrix[bit][k];
  }
  return sum;
}

TEST(Reference, XorwowLanesAreMatrixJumpsApart) {
  std::vector<Register> jump(160);
  for (int bit = 0; bit < 160; ++bit) jump[bit][bit / 32] = 1U << bit % 32;
  for (Register& column : jump) column = xorwow_step(column);
  for (int i = 0; i < 67; ++i) {
    const std::vector<Register> half = jump;
    for (Register& column : jump) column = times(half, column);
  }
  const std::uint32_t a = 1099087573U * (99 ^ 0xaad26b49U), b = 2591861531U * 0xf7dcefddU;
  Register start{123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a};
  Words expected(7 * dynamic_lanes);
  for (std::size_t lane = 0; lane < dynamic_lanes; ++lane, start = times(jump, start)) {
    Register v = start;
    for (std::uint32_t row = 0; row < 7; ++row) {
      v = xorwow_step(v);
      expected[row * dynamic_lanes + lane] = v[4] + 6615241 + a + b + 362437 * (row + 1);
    }
  }
  EXPECT_TRUE(same_words(dynamic_words(Algorithm::xorwow, std::ssize(expected)), expected));
}

TEST(Reference, MrgFirstLaneFollowsTheRecurrence) {
  constexpr std::int64_t m1 = 4294967087, m2 = 4294944443;
  std::vector<std::int64_t> a(3, 12345), b(3, 12345);
  const Words words =
      Generator(Algorithm::mrg32k3a, {.ordering = Ordering::legacy}).bits(500 * 4096);
  for (std::size_t i = 0; i < 500; ++i) {
    a.push_back(((1403580 * a[i + 1] - 810728 * a[i]) % m1 + m1) % m1);
    b.push_back(((527612 * b[i + 2] - 1370589 * b[i]) % m2 + m2) % m2);
    const std::int64_t z = a.back() - b.back() + (a.back() <= b.back() ? m1 : 0);
    ASSERT_EQ(words[4096 * i], static_cast<std::uint32_t>(static_cast<double>(z) * 1.000000048662));
  }
}

TEST(Reference, Mt19937FirstLaneIsTheStandardLibrarys) {
  const Words words = Generator(Algorithm::mt19937, {.seed = 99}).bits(624 * 8192);
  std::mt19937 standard(99);
  std::multiset<std::uint32_t> expected, found;
  for (std::size_t i = 0; i < 624; ++i) {
    expected.insert(standard());
    found.insert(words[i / 8 * 65536 + i % 8]);
  }
  EXPECT_EQ(found, expected);
}

TEST(Reference, DynamicLanesAreTheDefaultOnes) {
  struct Row {
    Algorithm algorithm;
    std::size_t turn, default_lanes, dynamic_lanes;
  };
  for (const Row& row :
       {Row{Algorithm::mrg32k3a, 1, 81920, dynamic_lanes},
        Row{Algorithm::philox, 4, 65536, dynamic_lanes}, Row{Algorithm::mtgp32, 256, 192, 768}}) {
    const std::size_t usual_row = row.turn * row.default_lanes,
                      dynamic_row = row.turn * row.dynamic_lanes;
    const Words usual = Generator(row.algorithm, {.seed = 99}).bits(3 * usual_row);
    const Words dynamic = dynamic_words(row.algorithm, 3 * dynamic_row);
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_TRUE(std::equal(&usual[i * usual_row],
                             &usual[i * usual_row] + std::min(usual_row, dynamic_row),
                             &dynamic[i * dynamic_row]))
          << to_string(row.algorithm);
    }
  }
}

TEST(Reference, DynamicMtgp32SharesNoLaneAmongNearbySeeds) {
  std::set<std::array<std::uint32_t, 2>> starts;
  for (const std::uint64_t seed : {0, 1, 192, 384}) {
    const Words words =
        Generator(Algorithm::mtgp32, {.seed = seed, .ordering = Ordering::dynamic}).bits(768 * 256);
    for (std::size_t lane = 0; lane < 768; ++lane)
      starts.insert({words[256 * lane + 100], words[256 * lane + 101]});
  }
  EXPECT_EQ(starts.size(), 4 * 768);
}

TEST(Reference, SobolPointsAreSumsOfDirections) {
  const ScrambleOptions scramble{.seed = 3};
  const auto directions = direction_vectors64(DirectionVectorSet::scrambled_joe_kuo_64, scramble);
  const auto constants = scramble_constants64(scramble);
  const std::uint64_t offset = (1ULL << 40) - 100;
  const auto values =
      Generator(Algorithm::scrambled_sobol64, {.seed = 3, .offset = offset, .dimensions = 50})
          .bits<std::uint64_t>(50 * 300);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t dimension = i / 300, point = offset + i % 300;
    const std::bitset<64> gray(point ^ (point >> 1));
    std::uint64_t expected = constants[dimension];
    for (int k = 0; k < 64; ++k) expected ^= gray[k] ? directions[64 * dimension + k] : 0;
    ASSERT_EQ(values[i], expected) << i;
  }
}

TEST(Reference, ScrambledSobolIsStillANet) {
  const Words words =
      Generator(Algorithm::scrambled_sobol32, {.seed = 8, .dimensions = 2}).bits(2048);
  for (int x_bits = 0; x_bits <= 10; ++x_bits) {
    std::set<std::pair<std::uint64_t, std::uint64_t>> boxes;
    for (std::size_t i = 0; i < 1024; ++i) {
      boxes.emplace(std::uint64_t{words[i]} >> (32 - x_bits),
                    std::uint64_t{words[1024 + i]} >> (22 + x_bits));
    }
    EXPECT_EQ(boxes.size(), 1024) << x_bits;
  }
}

template <class T>
void expect_box_muller(double tolerance) {
  const std::vector<T> uniform = Generator(Algorithm::philox).uniform<T>(400000);
  const std::vector<T> normal = Generator(Algorithm::philox).normal<T>(400000);
  for (std::size_t i = 0; i < normal.size(); i += 2) {
    const long double radius = std::sqrt(-2 * std::log(static_cast<long double>(uniform[i])));
    const long double angle = 2 * std::numbers::pi_v<long double> * uniform[i + 1];
    ASSERT_NEAR(normal[i], radius * std::sin(angle), tolerance);
    ASSERT_NEAR(normal[i + 1], radius * std::cos(angle), tolerance);
  }
}

// Most of these tolerances is the rounding of the angle, which is cuRAND's.
TEST(Reference, BoxMullerFloats) { expect_box_muller<float>(4e-6); }
TEST(Reference, BoxMullerDoubles) { expect_box_muller<double>(6e-15); }

TEST(Reference, QuantilesHoldIntoTheFarTails) {
  // The first dimension reverses the Gray code, so these points come as near to 0 as there are.
  for (int power = 0; power < 54; ++power) {
    const GeneratorOptions options{.offset = (2ULL << power) - 2};
    const auto bits = Generator(Algorithm::sobol64, options).bits<std::uint64_t>(2000);
    const auto doubles = Generator(Algorithm::sobol64, options).normal(2000);
    const auto floats = Generator(Algorithm::sobol64, options).normal<float>(2000);
    // How far `normal` is from the quantile of a word's middle, by one step of Newton's method.
    const auto error = [](long double normal, std::uint64_t word, int width) {
      const long double p = std::ldexp((word >> (64 - width)) + 0.5L, -width);
      const long double tail = std::erfc(std::abs(normal) / std::sqrt(2.0L)) / 2;
      const long double density =
          std::exp(-normal * normal / 2) / std::sqrt(2 * std::numbers::pi_v<long double>);
      return static_cast<double>(std::abs(tail - (normal < 0 ? p : 1 - p)) / density);
    };
    for (std::size_t i = 0; i < bits.size(); ++i) {
      ASSERT_LT(error(doubles[i], bits[i], 53), 4e-15) << bits[i];
      ASSERT_LT(error(floats[i], bits[i], 32), 1.5e-6) << bits[i];
    }
  }
}

template <class T>
void expect_exponential(double stddev) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> normal = Generator().normal<T>(100000, 0, stddev);
  const std::vector<T> lognormal = Generator().lognormal<T>(100000, 0, stddev);
  for (std::size_t i = 0; i < normal.size(); ++i) {
    const auto expected = static_cast<T>(std::exp(static_cast<long double>(normal[i])));
    if (lognormal[i] == expected) continue;
    ASSERT_NEAR(lognormal[i], expected, expected * Limits::epsilon() + Limits::denorm_min())
        << normal[i];
  }
}

TEST(Reference, ExponentialHoldsToOverflowAndUnderflow) {
  for (const double stddev : {1.0, 60.0, 500.0, 1e30}) {
    expect_exponential<float>(stddev);
    expect_exponential<double>(stddev);
  }
}

TEST(Reference, PoissonHasItsMeanAndVariance) {
  constexpr int count = 200000;
  for (const Algorithm algorithm : {Algorithm::xorwow, Algorithm::mtgp32, Algorithm::sobol64}) {
    for (const double lambda : {1e-300, 0.1, 20.0, 1999.0, 7000.0, 4e5}) {
      double sum = 0, squares = 0;
      for (const double k : Generator(algorithm).poisson(count, lambda)) {
        sum += k - lambda;
        squares += (k - lambda) * (k - lambda);
      }
      // Five standard errors.
      EXPECT_NEAR(sum / count, 0, 5 * std::sqrt(lambda / count)) << lambda;
      EXPECT_NEAR(squares / count, lambda, 5 * std::sqrt((lambda + 2 * lambda * lambda) / count))
          << lambda;
    }
  }
}

}  // namespace
}  // namespace kalta::testing
