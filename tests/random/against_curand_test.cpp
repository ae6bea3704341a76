// Kalta beside NVIDIA's host generators, which need no GPU.

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <random>

#include "random/calls.hpp"
#include "support/real_curand.hpp"

namespace kalta::testing {
namespace {

template <class T>
T value_at(const Words& words, std::int64_t i) {
  T value;
  std::memcpy(&value, &words[i * sizeof(T) / 4], sizeof(T));
  return value;
}

/// The largest difference; for log-normals, as a share of the value.
template <class T>
double largest_error(const Words& ours, const Words& theirs, const Call& call) {
  const bool is_relative = std::holds_alternative<LogNormal>(call.distribution);
  double largest = 0;
  for (std::int64_t i = 0; i < call.count; ++i) {
    const double a = value_at<T>(ours, i), b = value_at<T>(theirs, i);
    const double error = std::abs(a - b) / (is_relative ? b : 1);
    if (!(error <= largest)) largest = std::isnan(error) ? INFINITY : error;
  }
  return largest;
}

void expect_agreement(Generator& ours, RealCurand& real, const Call& call) {
  SCOPED_TRACE(::testing::Message() << "distribution " << call.distribution.index() << ", "
                                    << call.count << " values of " << call.width() << " bytes");
  const Words words = draw(ours, call);
  Words expected(words.size());
  real.fill({expected.data(), call.dtype, call.count}, call.distribution);

  const auto* poisson = std::get_if<Poisson>(&call.distribution);
  const bool inverts_longer = ours.algorithm() == Algorithm::mtgp32 ||
                              ours.algorithm() == Algorithm::sobol32 ||
                              ours.algorithm() == Algorithm::scrambled_sobol32;
  if (poisson && (inverts_longer ? poisson->lambda > 8000 : poisson->lambda >= 2000)) {
    // These round a normal, whose last bits differ.
    std::int64_t differing = 0;
    for (std::size_t i = 0; i < words.size(); ++i) differing += words[i] != expected[i];
    EXPECT_LE(largest_error<std::uint32_t>(words, expected, call), 1);
    EXPECT_LE(differing, 2 + call.count / 1000);
  } else if (call.distribution.index() < 2 || poisson) {
    EXPECT_TRUE(same_words(words, expected));
  } else if (call.dtype == DType::float32) {
    EXPECT_LE(largest_error<float>(words, expected, call), 4e-6);
  } else {
    EXPECT_LE(largest_error<double>(words, expected, call), 1e-13);
  }
}

class AgainstCurand : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!RealCurand::is_present()) GTEST_SKIP() << "libcurand is absent";
    if (*KALTA_REAL_CURAND != '\0') setenv("KALTA_CURAND_LIBRARY", KALTA_REAL_CURAND, 0);
  }
};

class LayoutAgainstCurand : public AgainstCurand, public ::testing::WithParamInterface<Layout> {};

TEST_P(LayoutAgainstCurand, MixedCallsAgree) {
  const Layout layout = GetParam();
  // cuRAND takes a second to seed MRG32K3A, and several for MT19937.
  const bool is_slow =
      layout.ordering == Ordering::pseudo_default &&
      (layout.algorithm == Algorithm::mt19937 || layout.algorithm == Algorithm::mrg32k3a);
  std::mt19937_64 choose(static_cast<int>(layout.algorithm));
  const std::uint64_t offsets[] = {choose() >> 20, 0, (1ULL << 32) - 1001, choose() >> 1};
  for (int trial = 0; trial < (is_slow ? 1 : 4); ++trial) {
    // From point 2^32 on, cuRAND's host generator departs from its device one, which Kalta follows.
    const int narrowing = layout.algorithm == Algorithm::scrambled_sobol64 ? 32 : 0;
    const GeneratorOptions options{
        .seed = layout.is_sobol() || trial == 1 ? 0 : choose(),
        .offset = layout.has_offset() ? offsets[trial] >> narrowing : 0,
        .ordering = layout.ordering,
        .dimensions = layout.is_sobol() ? std::array{1, 20000, 3, 77}[trial] : 1,
        .scramble = Scramble::curand};
    SCOPED_TRACE(::testing::Message() << "seed " << options.seed << ", offset " << options.offset);
    Generator ours(layout.algorithm, options, {.device = "cpu"});
    RealCurand real(layout.algorithm, options);

    std::vector<Call> calls = every_call(ours, 0);
    for (const double lambda :
         {1e-3, 9.99, 10.0, 31.9, 32.0, 1999.9, 2000.0, 8000.0, 8000.1, 4e5}) {
      calls.push_back({Poisson{lambda}, DType::uint32});
    }
    for (int pass = 0; pass < (is_slow ? 8 : 2); ++pass) {
      std::ranges::shuffle(calls, choose);
      for (Call call : calls) {
        const std::int64_t most = std::array{9, 5000, 300000}[choose() % 3];
        call.count = (1 + choose() % most / options.dimensions) * options.dimensions;
        const bool in_pairs =
            (layout.algorithm == Algorithm::xorwow || layout.algorithm == Algorithm::mrg32k3a) &&
            (call.distribution.index() == 2 || call.distribution.index() == 3);
        if (in_pairs) call.count += call.count % 2;
        expect_agreement(ours, real, call);
        if (HasFailure()) return;
      }
    }
    // More than a round of MT19937.
    if (is_slow) expect_agreement(ours, real, {Bits{}, DType::uint32, 6000001});
  }
}

std::vector<Layout> host_layouts() {
  std::vector<Layout> layouts = every_layout();
  std::erase_if(layouts, [](const Layout& layout) { return layout.ordering == Ordering::dynamic; });
  return layouts;
}

INSTANTIATE_TEST_SUITE_P(, LayoutAgainstCurand, ::testing::ValuesIn(host_layouts()),
                         [](const auto& each) { return each.param.name(); });

TEST_F(AgainstCurand, EdgesOfTheRangeAgree) {
  struct Edge {
    Algorithm algorithm;
    GeneratorOptions options;
  };
  const Edge edges[] = {
      // The first draw is m1, and then every draw is.
      {Algorithm::mrg32k3a, {.seed = 0xaaaaaaab31dcd17c, .ordering = Ordering::legacy}},
      {Algorithm::mrg32k3a, {.seed = 0xaaaaaaaa55555555, .ordering = Ordering::legacy}},
      // The first points are all zeros, then one half; and all ones.
      {Algorithm::sobol32, {}},
      {Algorithm::sobol64, {}},
      {Algorithm::sobol32, {.offset = 0xaaaaaaaa}},
      {Algorithm::sobol64, {.offset = 0xaaaaaaaaaaaaaaaa}},
      {Algorithm::sobol64, {.offset = ~0ULL - 100}}};
  for (const auto& [algorithm, options] : edges) {
    SCOPED_TRACE(::testing::Message()
                 << to_string(algorithm) << " " << options.seed + options.offset);
    for (const Call& call : every_call(Generator(algorithm), 100)) {
      Generator ours(algorithm, options, {.device = "cpu"});
      RealCurand real(algorithm, options);
      expect_agreement(ours, real, call);
    }
  }
}

template <class Word, class... Set>
void expect_same_table(const std::vector<Word>& ours, const char* getter, Set... set) {
  const Word* theirs = nullptr;
  RealCurand::call(getter, &theirs, set...);
  EXPECT_TRUE(std::equal(ours.begin(), ours.end(), theirs)) << getter;
}

TEST_F(AgainstCurand, TablesAgree) {
  using enum DirectionVectorSet;
  const ScrambleOptions options{.scramble = Scramble::curand};
  for (const auto set : {joe_kuo_32, scrambled_joe_kuo_32}) {
    expect_same_table(direction_vectors32(set, options), "GetDirectionVectors32", set);
  }
  for (const auto set : {joe_kuo_64, scrambled_joe_kuo_64}) {
    expect_same_table(direction_vectors64(set, options), "GetDirectionVectors64", set);
  }
  expect_same_table(scramble_constants32(options), "GetScrambleConstants32");
  expect_same_table(scramble_constants64(options), "GetScrambleConstants64");
}

}  // namespace
}  // namespace kalta::testing
