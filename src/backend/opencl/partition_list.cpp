#include "backend/opencl/partition_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kalta::opencl {
namespace {

constexpr std::int64_t end_of_list = 0;
constexpr std::int64_t end_of_names = -1;

constexpr Vocabulary core = {
    .types = {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
              CL_DEVICE_PARTITION_BY_NAMES_INTEL, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN},
    .domains = {CL_DEVICE_AFFINITY_DOMAIN_NUMA, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
                CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
                CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE},
    .parent_query = CL_DEVICE_PARENT_DEVICE,
    .types_query = CL_DEVICE_PARTITION_PROPERTIES,
    .style_query = CL_DEVICE_PARTITION_TYPE,
    .reference_count_query = CL_DEVICE_REFERENCE_COUNT};

constexpr Vocabulary fission = {
    .types = {CL_DEVICE_PARTITION_EQUALLY_EXT, CL_DEVICE_PARTITION_BY_COUNTS_EXT,
              CL_DEVICE_PARTITION_BY_NAMES_EXT, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT},
    .domains = {CL_AFFINITY_DOMAIN_NUMA_EXT, CL_AFFINITY_DOMAIN_L4_CACHE_EXT,
                CL_AFFINITY_DOMAIN_L3_CACHE_EXT, CL_AFFINITY_DOMAIN_L2_CACHE_EXT,
                CL_AFFINITY_DOMAIN_L1_CACHE_EXT, CL_AFFINITY_DOMAIN_NEXT_FISSIONABLE_EXT},
    .parent_query = CL_DEVICE_PARENT_DEVICE_EXT,
    .types_query = CL_DEVICE_PARTITION_TYPES_EXT,
    .style_query = CL_DEVICE_PARTITION_STYLE_EXT,
    .reference_count_query = CL_DEVICE_REFERENCE_COUNT_EXT};

/// The numbers before `terminator`, after which there may be only zeros.
std::vector<int> numbers_before(std::int64_t terminator, std::span<const std::int64_t> words) {
  std::vector<int> numbers;
  bool ended = false;
  for (const std::int64_t word : words) {
    if (ended && word != end_of_list) {
      throw InvalidArgument(fmt::format("partition: the list has {} after its end", word));
    }
    if (!std::in_range<int>(word)) {
      throw InvalidArgument(fmt::format("partition: {} in the list is out of range", word));
    }
    ended = ended || word == terminator;
    if (!ended) numbers.push_back(static_cast<int>(word));
  }
  return numbers;
}

int only_number(std::span<const std::int64_t> words) {
  const std::vector<int> numbers = numbers_before(end_of_list, words);
  if (numbers.size() == 1) return numbers.front();
  throw InvalidArgument(fmt::format(
      "partition: this type takes one value other than 0, but the list has {}", numbers.size()));
}

}  // namespace

const Vocabulary& vocabulary(Mechanism mechanism) {
  return mechanism == Mechanism::core ? core : fission;
}

std::vector<std::int64_t> encode(const Partition& partition, Mechanism mechanism) {
  const Vocabulary& words = vocabulary(mechanism);
  std::vector<std::int64_t> list = {words.types[partition.index()]};
  if (const auto* equally = std::get_if<Equally>(&partition)) {
    list.push_back(equally->units);
  } else if (const auto* by_counts = std::get_if<ByCounts>(&partition)) {
    list.insert(list.end(), by_counts->counts.begin(), by_counts->counts.end());
    list.push_back(end_of_list);
  } else if (const auto* by_names = std::get_if<ByNames>(&partition)) {
    list.insert(list.end(), by_names->names.begin(), by_names->names.end());
    list.push_back(end_of_names);
  } else {
    list.push_back(words.domains[static_cast<int>(std::get<ByAffinityDomain>(partition).domain)]);
  }
  list.push_back(end_of_list);
  return list;
}

std::optional<Partition> decode(std::span<const std::int64_t> list, Mechanism mechanism) {
  const Vocabulary& words = vocabulary(mechanism);
  const auto* type =
      list.empty() ? words.types.end() : std::ranges::find(words.types, list.front());
  if (type == words.types.end()) return std::nullopt;
  const std::span<const std::int64_t> rest = list.subspan(1);
  switch (static_cast<PartitionType>(type - words.types.begin())) {
    case PartitionType::equally:
      return Equally{only_number(rest)};
    case PartitionType::by_counts:
      return ByCounts{numbers_before(end_of_list, rest)};
    case PartitionType::by_names:
      return ByNames{numbers_before(end_of_names, rest)};
    case PartitionType::by_affinity_domain:
      break;
  }
  const int value = only_number(rest);
  const auto* domain = std::ranges::find(words.domains, value);
  if (domain == words.domains.end()) {
    throw InvalidArgument(fmt::format("partition: {:#x} is not an affinity domain", value));
  }
  return ByAffinityDomain{static_cast<AffinityDomain>(domain - words.domains.begin())};
}

}  // namespace kalta::opencl
