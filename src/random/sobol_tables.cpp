#include "random/sobol_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "kernels/random/lanes.h"
#include "random/curand_scramble.hpp"

namespace kalta::random {
namespace {

constexpr char joe_kuo_digits[] =
#include "random/tables/joe_kuo.inc"
    ;

/// The 32-bit generators use the high halves of the first 32 directions and of the constant.
struct Dimension {
  std::array<u64, 64> directions{};
  u64 constant = 0;
};

/// Unpacks the table that scripts/random_tables.py writes, one dimension after another.
class JoeKuoReader {
 public:
  Dimension next() {
    Dimension dimension;
    auto& v = dimension.directions;
    if (std::exchange(is_first_, false)) {
      for (u32 k = 0; k < 64; ++k) v[k] = u64{1} << (63 - k);
      return dimension;
    }
    const u32 degree = read(5);
    // Bit j multiplies the direction j places after the oldest in the recurrence.
    const u32 taps = read(degree - 1) << 1 | 1;
    for (u32 k = 0; k < degree; ++k) v[k] = u64{read(k) << 1 | 1} << (63 - k);
    for (u32 k = degree; k < 64; ++k) {
      v[k] = v[k - degree] >> degree;
      for (u32 left = taps; left != 0; left &= left - 1)
        v[k] ^= v[k - degree + std::countr_zero(left)];
    }
    return dimension;
  }

 private:
  u32 read(u32 bits) {
    for (; held_ < bits; held_ += 6) buffer_ = buffer_ << 6 | static_cast<u32>(*digit_++ - '?');
    held_ -= bits;
    return buffer_ >> held_ & ((1U << bits) - 1);
  }

  const char* digit_ = joe_kuo_digits;
  u32 buffer_ = 0;
  u32 held_ = 0;
  bool is_first_ = true;
};

/// Matousek's linear scramble ("On the L2-discrepancy for anchored boxes", 1998) and a digital
/// shift. Each bit of a direction flips a random choice of the bits below it.
void scramble(u64 seed, u32 index, Dimension& dimension) {
  const PhiloxKeys keys = philox_keys(seed);
  const auto draw = [&](u32 block) {
    u32 words[4];
    philox_block(&keys, block, index, words);
    return u64{words[0]} << 32 | words[1];
  };
  std::array<u64, 64> columns{};
  for (u32 bit = 0; bit < 64; ++bit) columns[bit] = (draw(bit) | u64{1} << 63) >> (63 - bit);
  // The columns are summed four at a time, from a table of each four's sums.
  const std::array<u64, 64> plain = std::exchange(dimension.directions, {});
  for (u32 first = 0; first < 64; first += 4) {
    std::array<u64, 16> sums{};
    for (u32 i = 1; i < 16; ++i) sums[i] = sums[i & (i - 1)] ^ columns[first + std::countr_zero(i)];
    // Direction k has only its highest k + 1 bits.
    for (u32 k = 60 - first; k < 64; ++k) dimension.directions[k] ^= sums[plain[k] >> first & 15];
  }
  dimension.constant = draw(64);
}

/// Calls `visit(dimension)` for the first `count`, which are plain if there are no `options`.
template <class Visit>
void visit_dimensions(u32 count, const std::optional<ScrambleOptions>& options, Visit visit) {
  JoeKuoReader reader;
  for (u32 index = 0; index < count; ++index) {
    Dimension dimension;
    if (options && options->scramble == Scramble::curand) {
      const CurandScramble& tables = curand_scramble();
      std::copy_n(tables.directions + 64 * index, 64, dimension.directions.begin());
      dimension.constant = tables.constants[index];
    } else {
      dimension = reader.next();
      if (options) scramble(options->seed, index, dimension);
    }
    visit(dimension);
  }
}

template <class Word>
constexpr int width = 8 * sizeof(Word);

void check_seed(const ScrambleOptions& options) {
  static_cast<void>(
      Settings(Algorithm::scrambled_sobol64, {.seed = options.seed, .scramble = options.scramble}));
}

template <class Word>
std::vector<Word> direction_vectors(DirectionVectorSet set, DirectionVectorSet plain,
                                    DirectionVectorSet scrambled, const ScrambleOptions& options) {
  if (set != plain && set != scrambled) {
    throw StatusError(Status::out_of_range,
                      fmt::format("direction_vectors{}: there is no set {} of this width; use {}, "
                                  "or {} for the scrambled one",
                                  width<Word>, static_cast<int>(set), static_cast<int>(plain),
                                  static_cast<int>(scrambled)));
  }
  if (set == scrambled) check_seed(options);
  std::vector<Word> words;
  words.reserve(max_dimensions * width<Word>);
  visit_dimensions(max_dimensions, set == plain ? std::nullopt : std::optional(options),
                   [&](const Dimension& dimension) {
                     for (int k = 0; k < width<Word>; ++k) {
                       words.push_back(dimension.directions[k] >> (64 - width<Word>));
                     }
                   });
  return words;
}

template <class Word>
std::vector<Word> scramble_constants(const ScrambleOptions& options) {
  check_seed(options);
  std::vector<Word> words;
  visit_dimensions(max_dimensions, options, [&](const Dimension& dimension) {
    words.push_back(dimension.constant >> (64 - width<Word>));
  });
  return words;
}

}  // namespace

std::vector<u32> sobol_table(const Settings& settings) {
  const GeneratorOptions& options = settings.options;
  std::optional<ScrambleOptions> scramble;
  if (settings.is_scrambled()) scramble = {options.scramble, options.seed};
  // Repeating the last of 32 directions makes the points repeat after 2^32.
  const u32 last = settings.family == SOBOL32 ? 31 : 63;

  std::vector<u32> table;
  table.reserve(options.dimensions * SOBOL_DIMENSION_WORDS);
  const auto append = [&](u64 entry) {
    table.push_back(static_cast<u32>(entry >> 32));
    table.push_back(static_cast<u32>(entry));
  };
  visit_dimensions(options.dimensions, scramble, [&](const Dimension& dimension) {
    for (u32 k = 0; k < 64; ++k) append(dimension.directions[std::min(k, last)]);
    append(dimension.constant);
  });
  return table;
}

std::vector<u32> direction_vectors32(DirectionVectorSet set, const ScrambleOptions& options) {
  return direction_vectors<u32>(set, DirectionVectorSet::joe_kuo_32,
                                DirectionVectorSet::scrambled_joe_kuo_32, options);
}

std::vector<u64> direction_vectors64(DirectionVectorSet set, const ScrambleOptions& options) {
  return direction_vectors<u64>(set, DirectionVectorSet::joe_kuo_64,
                                DirectionVectorSet::scrambled_joe_kuo_64, options);
}

std::vector<u32> scramble_constants32(const ScrambleOptions& options) {
  return scramble_constants<u32>(options);
}

std::vector<u64> scramble_constants64(const ScrambleOptions& options) {
  return scramble_constants<u64>(options);
}

}  // namespace kalta::random
