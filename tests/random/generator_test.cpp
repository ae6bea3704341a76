// What Kalta's own API promises beyond cuRAND's numbers: odd counts, errors and names.

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

#include "random/calls.hpp"

namespace kalta::testing {
namespace {

using ::testing::HasSubstr;

TEST(Generator, SplittingACallChangesNothing) {
  std::mt19937 choose(1);
  for (const Layout& layout : every_layout()) {
    Generator whole(layout.algorithm, {.ordering = layout.ordering});
    Generator split(layout.algorithm, {.ordering = layout.ordering});
    for (Call call : every_call(whole, 0)) {
      Words joined;
      for (int piece = 0; piece < 12; ++piece) {
        const std::int64_t count = choose() % (piece % 3 == 0 ? 5000 : 6);
        const Words words = draw(split, {call.distribution, call.dtype, count});
        joined.insert(joined.end(), words.begin(), words.end());
        call.count += count;
      }
      EXPECT_TRUE(same_words(joined, draw(whole, call))) << layout.name();
    }
  }
}

TEST(Generator, AnotherKindOfCallSkipsHalfAPair) {
  for (const Algorithm algorithm : {Algorithm::xorwow, Algorithm::mrg32k3a}) {
    Generator odd(algorithm), even(algorithm);
    static_cast<void>(odd.normal(5));
    static_cast<void>(even.normal(6));
    EXPECT_TRUE(odd.normal<float>(200000) == even.normal<float>(200000));
  }
}

TEST(Generator, AnOffsetSkipsRawWords) {
  for (const Layout& layout : every_layout()) {
    if (!layout.has_offset() || layout.algorithm >= Algorithm::sobol64) continue;
    const Words all = Generator(layout.algorithm, {.ordering = layout.ordering}).bits(400000);
    const Words rest =
        Generator(layout.algorithm, {.offset = 300001, .ordering = layout.ordering}).bits(99999);
    EXPECT_TRUE(same_words(rest, {all.begin() + 300001, all.end()})) << layout.name();
  }
}

TEST(Generator, DefaultsAndNamesAreThoseOfCurand) {
  EXPECT_EQ(Generator().algorithm(), Algorithm::xorwow);
  EXPECT_EQ(Generator().options().ordering, Ordering::pseudo_default);
  EXPECT_EQ(Generator(Algorithm::quasi_default).algorithm(), Algorithm::sobol32);
  EXPECT_EQ(Generator("Scrambled_Sobol64").options().ordering, Ordering::quasi_default);
  EXPECT_EQ(Generator(Algorithm::philox, {}, {.device = "auto"}).device().id(), "cpu");
  for (const Layout& layout : every_layout()) {
    EXPECT_EQ(parse_algorithm(to_string(layout.algorithm)), layout.algorithm);
    EXPECT_EQ(parse_ordering(to_string(layout.ordering)), layout.ordering);
  }
}

struct Refusal {
  Algorithm algorithm;
  std::function<void(Generator&)> attempt;
  Status status;
  std::string message;
};

TEST(Generator, ARefusalSaysWhyAndLeavesTheStream) {
  using enum Algorithm;
  using enum Status;
  const auto fill = [](Distribution distribution, DType dtype, std::int64_t count = 6) {
    return [=](Generator& g) { draw(g, {distribution, dtype, count}); };
  };
  const auto order = [](Ordering ordering) {
    return [=](Generator& g) { g.set_ordering(ordering); };
  };
  const auto resize = [](std::int64_t n) { return [=](Generator& g) { g.set_dimensions(n); }; };
  const auto ask = [](std::int64_t n) {
    return [=](Generator& g) { static_cast<void>(g.uniform(n)); };
  };
  const Refusal refusals[] = {
      {sobol32, resize(0), out_of_range, "dimensions is 0; use 1 to 20000"},
      {sobol64, resize(20001), out_of_range, "dimensions is 20001"},
      {philox, resize(1), type_error, "philox has no dimensions"},
      {sobol32, fill(Uniform{}, DType::float32, 7), length_not_multiple, "a multiple of 3"},
      {xorwow, fill(Poisson{0}, DType::uint32), out_of_range, "lambda is 0"},
      {xorwow, fill(Poisson{400001}, DType::uint32), out_of_range, "at most 400000"},
      {xorwow, fill(Poisson{NAN}, DType::uint32), out_of_range, "lambda is nan"},
      {xorwow, fill(Poisson{}, DType::float32), type_error, "uint32, not float32"},
      {xorwow, fill(Normal{0, -1}, DType::float64), out_of_range, "stddev is -1"},
      {xorwow, fill(LogNormal{1e39, 1}, DType::float32), out_of_range, "finite in float32"},
      {xorwow, fill(Uniform{}, DType::uint32), type_error, "float32 or float64, not uint32"},
      {xorwow, fill(Bits{}, DType::uint64), type_error, "uint32, not uint64"},
      {sobol64, fill(Bits{}, DType::uint32), type_error, "uint64, not uint32"},
      {philox, order(Ordering::seeded), out_of_range, "it has best, default, legacy, dynamic"},
      {mt19937, order(Ordering::best), out_of_range, "mt19937 has no ordering 'best'"},
      {mt19937, order(Ordering::dynamic), out_of_range, "it has default, legacy"},
      {sobol32, order(Ordering::legacy), out_of_range, "it has quasi_default"},
      {xorwow, order(Ordering{7}), out_of_range, "there is no ordering '7'"},
      {mtgp32, [](Generator& g) { g.set_offset(0); }, type_error, "mtgp32 has no offset"},
      {sobol32, [](Generator& g) { g.set_seed(1); }, type_error, "sobol32 has no seed"},
      {xorwow, ask(-1), out_of_range, "the count is -1"},
      {xorwow, ask(std::int64_t{1} << 44), allocation_failed, "ask for fewer at a time"},
      {xorwow, ask(INT64_MAX), allocation_failed, "ask for fewer at a time"},
      {xorwow,
       [](Generator& g) {
         g.fill({nullptr, DType::float32, 1}, Uniform{});
       },
       out_of_range, "the output is at 0x0"},
      {xorwow, [](Generator&) { Generator("pcg"); }, type_error, "use one of xorwow, mrg32k3a"},
      {xorwow, [](Generator&) { direction_vectors32(DirectionVectorSet::joe_kuo_64); },
       out_of_range, "no set 103"}};
  for (const auto& [algorithm, attempt, status, message] : refusals) {
    SCOPED_TRACE(message);
    const GeneratorOptions options{.dimensions = algorithm >= sobol32 ? 3 : 1};
    Generator generator(algorithm, options), twin(algorithm, options);
    EXPECT_EQ(generator.normal(3), twin.normal(3));
    try {
      attempt(generator);
      ADD_FAILURE() << "it was accepted";
    } catch (const StatusError& error) {
      EXPECT_EQ(error.status(), status);
      EXPECT_THAT(error.what(), HasSubstr(message));
      EXPECT_THAT(error.what(), HasSubstr(std::string(to_string(status))));
    }
    EXPECT_EQ(generator.normal(30), twin.normal(30));
  }
}

TEST(Generator, ReportsProgressAndStops) {
  std::stop_source source;
  double fraction = 0;
  Generator generator(
      Algorithm::xorwow, {},
      {.on_progress = [&](const Progress& progress) { fraction = progress.fraction; },
       .stop = source.get_token()});
  static_cast<void>(generator.bits(10));
  EXPECT_EQ(fraction, 1);
  source.request_stop();
  EXPECT_THROW(static_cast<void>(generator.bits(10)), Cancelled);
}

}  // namespace
}  // namespace kalta::testing
