#pragma once

// Calls on a generator, as data, and their results as plain numbers.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "kalta/random.hpp"

namespace kalta::testing {

using namespace random;

struct Call {
  Distribution distribution;
  DType dtype;
  std::int64_t count;

  [[nodiscard]] std::size_t width() const {
    return dtype == DType::float64 || dtype == DType::uint64 ? 8 : 4;
  }
};

/// A call's output, as 32-bit words.
using Words = std::vector<std::uint32_t>;

/// Also checks that the words on either side of the output stay as they were.
inline Words draw(Generator& generator, const Call& call) {
  constexpr std::uint32_t guard = 0xdeadbeef;
  Words words(call.count * call.width() / 4 + 4, guard);
  generator.fill({&words[2], call.dtype, call.count}, call.distribution);
  EXPECT_EQ(words[1], guard);
  EXPECT_EQ(words[words.size() - 2], guard);
  return {words.begin() + 2, words.end() - 2};
}

/// One call of each kernel, with each way of making Poisson values.
inline std::vector<Call> every_call(const Generator& generator, std::int64_t count) {
  std::vector<Call> calls{{Bits{}, generator.bits_dtype(), count}};
  for (const DType dtype : {DType::float32, DType::float64}) {
    calls.push_back({Uniform{}, dtype, count});
    calls.push_back({Normal{}, dtype, count});
    calls.push_back({LogNormal{0.25, 0.5}, dtype, count});
  }
  for (const double lambda : {3.5, 700.0, 9000.5}) {
    calls.push_back({Poisson{lambda}, DType::uint32, count});
  }
  return calls;
}

/// An algorithm in one of its distinct layouts.
struct Layout {
  Algorithm algorithm;
  Ordering ordering;

  [[nodiscard]] bool is_sobol() const { return ordering == Ordering::quasi_default; }
  [[nodiscard]] bool has_seed() const {
    return algorithm != Algorithm::sobol32 && algorithm != Algorithm::sobol64;
  }
  [[nodiscard]] bool has_offset() const {
    return algorithm != Algorithm::mtgp32 && algorithm != Algorithm::mt19937;
  }
  [[nodiscard]] std::string name() const {
    return std::string(to_string(algorithm)) + "_" + std::string(to_string(ordering));
  }
  friend void PrintTo(const Layout& layout, std::ostream* out) { *out << layout.name(); }
};

inline std::vector<Layout> every_layout() {
  using enum Algorithm;
  constexpr Ordering usual = Ordering::pseudo_default, quasi = Ordering::quasi_default;
  return {{xorwow, usual},
          {xorwow, Ordering::seeded},
          {xorwow, Ordering::dynamic},
          {mrg32k3a, usual},
          {mrg32k3a, Ordering::legacy},
          {mrg32k3a, Ordering::dynamic},
          {mtgp32, usual},
          {mtgp32, Ordering::legacy},
          {mtgp32, Ordering::dynamic},
          {mt19937, usual},
          {philox, usual},
          {philox, Ordering::dynamic},
          {sobol32, quasi},
          {scrambled_sobol32, quasi},
          {sobol64, quasi},
          {scrambled_sobol64, quasi}};
}

/// Where two outputs first differ, which is all that is worth printing of them.
inline ::testing::AssertionResult same_words(const Words& a, const Words& b) {
  if (a == b) return ::testing::AssertionSuccess();
  if (a.size() != b.size()) return ::testing::AssertionFailure() << "the sizes differ";
  const auto [left, right] = std::ranges::mismatch(a, b);
  return ::testing::AssertionFailure() << "word " << left - a.begin() << " of " << a.size()
                                       << " is " << *left << ", not " << *right;
}

}  // namespace kalta::testing
