// Numbers that must never change, on any device. None of this needs cuRAND.

#include <hwy/targets.h>

#include <map>

#include "random/calls.hpp"
#include "support/devices.hpp"

namespace kalta::testing {
namespace {

template <class Word>
std::uint64_t digest(const std::vector<Word>& words, std::uint64_t hash = 0) {
  for (const Word word : words) {
    hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

/// Of every kind of call, in odd sizes that leave pairs, blocks and turns half used.
std::uint64_t digest_of_calls(const Layout& layout, const Execution& execution) {
  Generator generator(layout.algorithm,
                      {.seed = layout.has_seed() ? 0x123456789abcdefU : 0,
                       .offset = layout.has_offset() ? (1ULL << 32) - 100003 : 0,
                       .ordering = layout.ordering,
                       .dimensions = layout.is_sobol() ? 3 : 1},
                      execution);
  std::uint64_t hash = 0;
  for (const Call& call : every_call(generator, 0)) {
    for (const std::int64_t count : {3, 90003, 333}) {
      hash = digest(draw(generator, {call.distribution, call.dtype, count}), hash);
    }
  }
  return hash;
}

void expect_frozen_digests(const Execution& execution) {
  const std::map<std::string, std::uint64_t> frozen = {
      {"xorwow_default", 0xd9c9b37729bc8f55},
      {"xorwow_seeded", 0xab3b0b555c673910},
      {"xorwow_dynamic", 0x84c99fd3244f4462},
      {"mrg32k3a_default", 0xfcccbba2462321cf},
      {"mrg32k3a_legacy", 0xf6148e9d422ba021},
      {"mrg32k3a_dynamic", 0x23ac41d8ff375be},
      {"mtgp32_default", 0xdb2847e9d1f63f01},
      {"mtgp32_legacy", 0xbb4df3124fa4ffae},
      {"mtgp32_dynamic", 0x612704ccb6b9add2},
      {"mt19937_default", 0xea374f1b8f5132e4},
      {"philox_default", 0x71ca9babca590f64},
      {"philox_dynamic", 0xa773509a2085139f},
      {"sobol32_quasi_default", 0x708489ad67116dae},
      {"sobol64_quasi_default", 0x975bd5d3bc96a64f},
      {"scrambled_sobol32_quasi_default", 0x7d5bc2b4191230d7},
      {"scrambled_sobol64_quasi_default", 0xec2951ed9b3cf1ce},
  };
  for (const Layout& layout : every_layout()) {
    const std::uint64_t found = digest_of_calls(layout, execution);
    EXPECT_TRUE(found == frozen.at(layout.name())) << layout.name() << " 0x" << std::hex << found;
  }
}

using KnownAnswers = DeviceTest;

TEST_P(KnownAnswers, EveryOutputIsFrozen) { expect_frozen_digests({.device = device()}); }

KALTA_TEST_ON_DEVICES(KnownAnswers,
                      std::vector<std::string>{"cpu", "cuda:0", "opencl:0", "opencl:1"});

TEST(KnownAnswersOnCpu, EveryInstructionSetAgrees) {
  for (const std::int64_t target : {HWY_AVX2, HWY_STATIC_TARGET}) {
    if ((hwy::SupportedTargets() & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_frozen_digests({.device = "cpu"});
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(KnownAnswersOnCpu, RawWordsAreThoseOfCurand) {
  struct Row {
    Layout layout;
    /// Words 0, 1 and 1,000,000 from cuRAND 10.4, for the seed 1234.
    Words words;
  };
  using enum Algorithm;
  constexpr Ordering best = Ordering::best, legacy = Ordering::legacy, seeded = Ordering::seeded;
  const Row rows[] = {{{xorwow, best}, {0x253d5e15, 0xd1f7605a, 0xcb06cda0}},
                      {{xorwow, legacy}, {0x253d5e15, 0xd1f7605a, 0xcb06cda0}},
                      {{xorwow, seeded}, {0x253d5e15, 0x7b531e20, 0x4ee504cc}},
                      {{mrg32k3a, best}, {0xc96891f0, 0x26f0d612, 0x84458b99}},
                      {{mrg32k3a, legacy}, {0xc96891f0, 0x26f0d612, 0x058180f2}},
                      {{mtgp32, best}, {0x95130d0d, 0x76af12e1, 0x51fede9f}},
                      {{mtgp32, legacy}, {0x95130d0d, 0x76af12e1, 0x6b4601af}},
                      {{mt19937, legacy}, {0x31076b2f, 0x116e000a, 0x31984d53}},
                      {{philox, best}, {0x2090b348, 0xda7cf0ab, 0x1a0aae71}},
                      {{philox, legacy}, {0x2090b348, 0xda7cf0ab, 0x1a0aae71}}};
  for (const auto& [layout, expected] : rows) {
    const Words words =
        Generator(layout.algorithm, {.seed = 1234, .ordering = layout.ordering}).bits(1000001);
    EXPECT_EQ((Words{words[0], words[1], words[1000000]}), expected) << layout.name();
  }
}

TEST(KnownAnswersOnCpu, KaltasScrambleIsFrozen) {
  EXPECT_EQ(digest(direction_vectors64(DirectionVectorSet::scrambled_joe_kuo_64, {.seed = 7})),
            11290493385824147115U);
  EXPECT_EQ(digest(scramble_constants64({.seed = 7})), 1219483016975060734U);
}

}  // namespace
}  // namespace kalta::testing
