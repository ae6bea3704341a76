#pragma once

// Random streams that equal cuRAND's, with the same bytes on every device. See docs/random.md.

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/random_memory.hpp"
#include "kalta/random_status.hpp"

namespace kalta::random {

/// The values are those of curandRngType.
enum class Algorithm {
  /// XORWOW.
  pseudo_default = 100,
  xorwow = 101,
  mrg32k3a = 121,
  mtgp32 = 141,
  mt19937 = 142,
  /// Philox4x32-10.
  philox = 161,
  /// Sobol32.
  quasi_default = 200,
  sobol32 = 201,
  scrambled_sobol32 = 202,
  sobol64 = 203,
  scrambled_sobol64 = 204,
};

/// How a generator's subsequences are interleaved. The values are those of curandOrdering.
enum class Ordering {
  /// The same stream as pseudo_default. Not for MT19937.
  best = 100,
  pseudo_default = 101,
  /// XORWOW alone: each subsequence has a seed of its own instead of a jump.
  seeded = 102,
  /// The layout that cuRAND promises never to change.
  legacy = 103,
  /// Kalta's own layout, the same on every device. It is not cuRAND's, which depends on the GPU.
  /// Not for MT19937.
  dynamic = 104,
  /// The only ordering of the Sobol generators.
  quasi_default = 201,
};

/// Whose tables scrambled Sobol uses.
enum class Scramble {
  /// Kalta's own, drawn from the seed. The points differ from cuRAND's.
  kalta,
  /// cuRAND's, read once from the libcurand that KALTA_CURAND_LIBRARY names, or else from one in
  /// CUDA's usual folders. There is no seed.
  curand,
};

/// A name such as "scrambled_sobol32". Throws StatusError for a value outside the enumeration.
KALTA_API std::string_view to_string(Algorithm algorithm);
/// A name such as "legacy"; that of pseudo_default is "default".
KALTA_API std::string_view to_string(Ordering ordering);
/// The reverse, in any letter case. Throws StatusError, listing the names, for any other text.
KALTA_API Algorithm parse_algorithm(std::string_view name);
KALTA_API Ordering parse_ordering(std::string_view name);

inline constexpr int max_dimensions = 20000;
inline constexpr double max_lambda = 400000;

/// The generator's own words: uint64 from the 64-bit Sobol generators, and uint32 from the others.
struct Bits {};
/// float32 or float64 in (0, 1].
struct Uniform {};
/// float32 or float64.
struct Normal {
  double mean = 0;
  double stddev = 1;
};
/// The exponential of a normal with this mean and standard deviation.
struct LogNormal {
  double mean = 0;
  double stddev = 1;
};
/// uint32, with a mean above 0 and at most max_lambda.
struct Poisson {
  double lambda = 1;
};
using Distribution = std::variant<Bits, Uniform, Normal, LogNormal, Poisson>;

struct GeneratorOptions {
  /// MT19937 uses the low 32 bits. Sobol has a seed only under Kalta's scramble.
  std::uint64_t seed = 0;
  /// How many raw words, or Sobol points, to skip. MTGP32 and MT19937 cannot skip.
  std::uint64_t offset = 0;
  /// If empty, pseudo_default or, for Sobol, quasi_default.
  std::optional<Ordering> ordering;
  /// For Sobol, from 1 to max_dimensions.
  std::int64_t dimensions = 1;
  /// Only the scrambled Sobol generators read it.
  Scramble scramble = Scramble::kalta;
  /// Refuse a negative standard deviation, and a mean or standard deviation that is not finite.
  /// cuRAND accepts them all.
  bool check_moments = true;
};

/// One stream on one device. Its values depend on the algorithm, the options and the sequence of
/// calls, never on the device or the number of threads, and splitting a call changes nothing (for
/// Sobol in several dimensions, only where each value is put).
///
/// A call that throws StatusError leaves the stream and its settings as they were. After Cancelled
/// or DeviceError the stream's position is unknown until a setter restarts it. Calls from several
/// threads take turns.
class KALTA_API Generator {
 public:
  /// `execution` serves every call; its device "auto" is the CPU. Throws StatusError for an option
  /// that the algorithm does not take, and DeviceUnavailable for a list of devices.
  explicit Generator(Algorithm algorithm = Algorithm::pseudo_default,
                     const GeneratorOptions& options = {}, const Execution& execution = {});
  explicit Generator(std::string_view algorithm, const GeneratorOptions& options = {},
                     const Execution& execution = {})
      : Generator(parse_algorithm(algorithm), options, execution) {}
  /// A generator that was moved from may only be assigned to or destroyed.
  Generator(Generator&& other) noexcept;
  Generator& operator=(Generator&& other) noexcept;
  ~Generator();

  /// Never pseudo_default or quasi_default, but the algorithm that they stand for.
  [[nodiscard]] Algorithm algorithm() const noexcept;
  /// The settings in force, with the ordering filled in.
  [[nodiscard]] GeneratorOptions options() const;
  [[nodiscard]] Device device() const;
  /// The type of its Bits.
  [[nodiscard]] DType bits_dtype() const noexcept;

  /// Each setter restarts the stream at the offset, as a new generator with those options would.
  /// One that the algorithm has no use for throws StatusError, whatever the value.
  void set_seed(std::uint64_t seed);
  void set_offset(std::uint64_t offset);
  void set_ordering(Ordering ordering);
  void set_dimensions(std::int64_t dimensions);

  /// Writes the stream's next values. Host memory suits any generator; device memory must be on the
  /// generator's device. Sobol needs a multiple of its dimensions, and writes all the points'
  /// first coordinates, then all their second, and so on.
  void fill(const Output& output, const Distribution& distribution);

  /// The next `count` values, in new memory on the generator's device.
  [[nodiscard]] DeviceArray generate(std::int64_t count, DType dtype,
                                     const Distribution& distribution);

  /// The next `count` values, in a vector.
  template <std::unsigned_integral T = std::uint32_t>
  [[nodiscard]] std::vector<T> bits(std::int64_t count) {
    return collect<T>(count, Bits{});
  }
  template <std::floating_point T = double>
  [[nodiscard]] std::vector<T> uniform(std::int64_t count) {
    return collect<T>(count, Uniform{});
  }
  template <std::floating_point T = double>
  [[nodiscard]] std::vector<T> normal(std::int64_t count, double mean = 0, double stddev = 1) {
    return collect<T>(count, Normal{mean, stddev});
  }
  template <std::floating_point T = double>
  [[nodiscard]] std::vector<T> lognormal(std::int64_t count, double mean = 0, double stddev = 1) {
    return collect<T>(count, LogNormal{mean, stddev});
  }
  [[nodiscard]] std::vector<std::uint32_t> poisson(std::int64_t count, double lambda) {
    return collect<std::uint32_t>(count, Poisson{lambda});
  }

 private:
  template <class T>
  std::vector<T> collect(std::int64_t count, const Distribution& distribution) {
    std::vector<T> values = detail::host_vector<T>(count);
    fill(values, distribution);
    return values;
  }

  class Stream;
  std::unique_ptr<Stream> stream_;
};

/// Walker's alias table, for sampling in a kernel of your own. Given u in (0, 1) and j = floor(u *
/// size), the sample is first + (u < thresholds[j] ? j : aliases[j]).
struct AliasTable {
  std::uint32_t first = 0;
  std::vector<double> thresholds;
  std::vector<std::uint32_t> aliases;
};

/// The table that cuRAND builds for a Poisson distribution. Throws StatusError for a bad `lambda`.
KALTA_API AliasTable poisson_alias_table(double lambda);

/// The values are those of curandDirectionVectorSet. Some bindings of cuRAND swap 102 and 103.
enum class DirectionVectorSet {
  joe_kuo_32 = 101,
  scrambled_joe_kuo_32 = 102,
  joe_kuo_64 = 103,
  scrambled_joe_kuo_64 = 104,
};

/// Which scramble a table belongs to. The plain sets ignore it.
struct ScrambleOptions {
  Scramble scramble = Scramble::kalta;
  std::uint64_t seed = 0;
};

/// Sobol's direction numbers (Joe and Kuo, 2008): max_dimensions rows of 32 or 64. Throws
/// StatusError for a set of the other width, or if cuRAND's scramble is asked for and absent.
KALTA_API std::vector<std::uint32_t> direction_vectors32(DirectionVectorSet set,
                                                         const ScrambleOptions& options = {});
KALTA_API std::vector<std::uint64_t> direction_vectors64(DirectionVectorSet set,
                                                         const ScrambleOptions& options = {});

/// Scrambled Sobol's first point, in each of the max_dimensions.
KALTA_API std::vector<std::uint32_t> scramble_constants32(const ScrambleOptions& options = {});
KALTA_API std::vector<std::uint64_t> scramble_constants64(const ScrambleOptions& options = {});

}  // namespace kalta::random
