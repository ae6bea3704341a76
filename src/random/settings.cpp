#include "random/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace kalta::random {
namespace {

struct OrderingRow {
  Ordering value;
  std::string_view name;
};

constexpr auto orderings = std::to_array<OrderingRow>({
    {Ordering::best, "best"},
    {Ordering::pseudo_default, "default"},
    {Ordering::seeded, "seeded"},
    {Ordering::legacy, "legacy"},
    {Ordering::dynamic, "dynamic"},
    {Ordering::quasi_default, "quasi_default"},
});

struct AlgorithmRow {
  Algorithm value;
  std::string_view name;
  Family family;
  /// The lanes of each of the orderings above; 0 where it is refused.
  std::array<u32, orderings.size()> lanes;
  /// Set where the row is only another name.
  std::optional<Algorithm> stands_for;
};

constexpr auto algorithms = std::to_array<AlgorithmRow>({
    {Algorithm::xorwow, "xorwow", XORWOW, {4096, 4096, 4096, 4096, 16384, 0}},
    {Algorithm::mrg32k3a, "mrg32k3a", MRG32K3A, {81920, 81920, 0, 4096, 16384, 0}},
    {Algorithm::mtgp32, "mtgp32", MTGP32, {192, 192, 0, 64, 768, 0}},
    {Algorithm::mt19937, "mt19937", MT19937, {0, MT_LANES, 0, MT_LANES, 0, 0}},
    {Algorithm::philox, "philox", PHILOX, {65536, 65536, 0, 65536, 16384, 0}},
    {Algorithm::sobol32, "sobol32", SOBOL32, {0, 0, 0, 0, 0, 1}},
    {Algorithm::scrambled_sobol32, "scrambled_sobol32", SOBOL32, {0, 0, 0, 0, 0, 1}},
    {Algorithm::sobol64, "sobol64", SOBOL64, {0, 0, 0, 0, 0, 1}},
    {Algorithm::scrambled_sobol64, "scrambled_sobol64", SOBOL64, {0, 0, 0, 0, 0, 1}},
    {Algorithm::pseudo_default, "default", XORWOW, {}, Algorithm::xorwow},
    {Algorithm::quasi_default, "quasi_default", SOBOL32, {}, Algorithm::sobol32},
});

void append_name(std::string& list, std::string_view name) {
  list += list.empty() ? "" : ", ";
  list += name;
}

template <class Rows>
[[noreturn]] void throw_unknown(Status status, std::string_view what, std::string_view given,
                                const Rows& rows) {
  std::string names;
  for (const auto& row : rows) append_name(names, row.name);
  throw StatusError(status,
                    fmt::format("random: there is no {} '{}'; use one of {}", what, given, names));
}

template <class Rows, class Enum>
const auto& row_of(const Rows& rows, Enum value, Status status, std::string_view what) {
  const auto row = std::ranges::find(rows, value, &Rows::value_type::value);
  if (row == rows.end()) throw_unknown(status, what, std::to_string(static_cast<int>(value)), rows);
  return *row;
}

const AlgorithmRow& row_of(Algorithm algorithm) {
  return row_of(algorithms, algorithm, Status::type_error, "generator");
}

const OrderingRow& row_of(Ordering ordering) {
  return row_of(orderings, ordering, Status::out_of_range, "ordering");
}

template <class Rows>
auto parse(const Rows& rows, std::string_view name, Status status, std::string_view what) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  for (const auto& row : rows) {
    if (std::ranges::equal(name, row.name, {}, lower)) return row.value;
  }
  throw_unknown(status, what, name, rows);
}

u32 lanes_of(const AlgorithmRow& algorithm, Ordering ordering) {
  const u32 lanes = algorithm.lanes[&row_of(ordering) - orderings.data()];
  if (lanes != 0) return lanes;
  std::string names;
  for (std::size_t i = 0; i < orderings.size(); ++i) {
    if (algorithm.lanes[i] != 0) append_name(names, orderings[i].name);
  }
  throw StatusError(Status::out_of_range, fmt::format("random: {} has no ordering '{}'; it has {}",
                                                      algorithm.name, to_string(ordering), names));
}

}  // namespace

std::string_view to_string(Algorithm algorithm) { return row_of(algorithm).name; }

std::string_view to_string(Ordering ordering) { return row_of(ordering).name; }

Algorithm parse_algorithm(std::string_view name) {
  return parse(algorithms, name, Status::type_error, "generator");
}

Ordering parse_ordering(std::string_view name) {
  return parse(orderings, name, Status::out_of_range, "ordering");
}

Settings::Settings(Algorithm algorithm_or_alias, const GeneratorOptions& given)
    : algorithm(row_of(algorithm_or_alias).stands_for.value_or(algorithm_or_alias)),
      options(given),
      family(row_of(algorithm).family) {
  options.ordering = given.ordering.value_or(is_sobol(family) ? Ordering::quasi_default
                                                              : Ordering::pseudo_default);
  lanes = lanes_of(row_of(algorithm), *options.ordering);
  if (options.seed != 0) require_seed();
  if (options.offset != 0) require_offset();
  if (options.dimensions != 1) require_dimensions();
  if (options.dimensions < 1 || options.dimensions > max_dimensions) {
    throw StatusError(Status::out_of_range, fmt::format("random: dimensions is {}; use 1 to {}",
                                                        options.dimensions, max_dimensions));
  }
}

bool Settings::is_scrambled() const {
  return algorithm == Algorithm::scrambled_sobol32 || algorithm == Algorithm::scrambled_sobol64;
}

void Settings::require_seed() const {
  if (!is_sobol(family) || (is_scrambled() && options.scramble == Scramble::kalta)) return;
  throw StatusError(
      Status::type_error,
      fmt::format("random: {}{} has no seed; leave it out, or use a scrambled Sobol generator with "
                  "Kalta's scramble",
                  to_string(algorithm), is_scrambled() ? " with cuRAND's scramble" : ""));
}

void Settings::require_offset() const {
  if (family != MTGP32 && family != MT19937) return;
  throw StatusError(Status::type_error,
                    fmt::format("random: {} has no offset; use xorwow, mrg32k3a or philox to skip "
                                "ahead",
                                to_string(algorithm)));
}

void Settings::require_dimensions() const {
  if (is_sobol(family)) return;
  throw StatusError(
      Status::type_error,
      fmt::format("random: {} has no dimensions; use a Sobol generator", to_string(algorithm)));
}

}  // namespace kalta::random
