#include "core/partition.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdint>

#include "kalta/error.hpp"

namespace kalta {
namespace {

template <class Enum, std::size_t size>
std::string_view name_in(const std::array<std::string_view, size>& names, Enum value,
                         std::string_view kind) {
  const auto index = static_cast<std::size_t>(value);
  if (index < size) return names[index];
  throw InvalidArgument(fmt::format("there is no {} {}", kind, static_cast<int>(value)));
}

void validate_sizes(const std::vector<int>& sizes, int compute_units) {
  if (sizes.empty()) throw InvalidArgument("partition: there are no counts; give at least one");
  std::int64_t total = 0;
  for (const int size : sizes) {
    if (size < 1) {
      throw InvalidArgument(
          fmt::format("partition: a part of {} compute units is empty; use 1 or more", size));
    }
    total += size;
  }
  if (total > compute_units) {
    throw InvalidArgument(fmt::format(
        "partition: {} compute units were asked for but the device has {}", total, compute_units));
  }
}

void validate_names(const std::vector<int>& names, int compute_units) {
  if (names.empty()) throw InvalidArgument("partition: there are no names; give at least one");
  std::vector<bool> taken(compute_units);
  for (const int name : names) {
    if (name < 0 || name >= compute_units) {
      throw InvalidArgument(fmt::format("partition: there is no compute unit {}; use 0 to {}", name,
                                        compute_units - 1));
    }
    if (taken[name]) {
      throw InvalidArgument(fmt::format("partition: compute unit {} is named twice", name));
    }
    taken[name] = true;
  }
}

}  // namespace

std::string_view to_string(PartitionType type) {
  constexpr std::array<std::string_view, 4> names = {"equally", "by_counts", "by_names",
                                                     "by_affinity_domain"};
  return name_in(names, type, "partition type");
}

std::string_view to_string(AffinityDomain domain) {
  constexpr std::array<std::string_view, 6> names = {"numa",     "l4_cache", "l3_cache",
                                                     "l2_cache", "l1_cache", "next_fissionable"};
  return name_in(names, domain, "affinity domain");
}

void detail::validate(const Partition& partition, int compute_units) {
  switch (type_of(partition)) {
    case PartitionType::equally:
      return validate_sizes({std::get<Equally>(partition).units}, compute_units);
    case PartitionType::by_counts:
      return validate_sizes(std::get<ByCounts>(partition).counts, compute_units);
    case PartitionType::by_names:
      return validate_names(std::get<ByNames>(partition).names, compute_units);
    case PartitionType::by_affinity_domain:
      to_string(std::get<ByAffinityDomain>(partition).domain);  // Rejects an unknown domain.
  }
}

}  // namespace kalta
