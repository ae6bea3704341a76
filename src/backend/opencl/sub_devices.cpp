// The members of ComputeDevice that make and describe sub-devices.

#include <map>
#include <mutex>
#include <tuple>

#include "backend/opencl/device_reference.hpp"
#include "backend/opencl/query.hpp"
#include "core/partition.hpp"

namespace kalta::opencl {
namespace {

using List = std::vector<std::int64_t>;

constexpr std::array mechanisms = {Mechanism::core, Mechanism::fission};

/// The words of core lists are as wide as a pointer; those of the extension always have 64 bits.
List query_words(const ComputeDevice& device, Mechanism mechanism, cl_device_info parameter) {
  if (mechanism == Mechanism::fission) {
    return query_list<std::int64_t>(api().clGetDeviceInfo, parameter, device.get());
  }
  const auto words =
      query_list<cl_device_partition_property>(api().clGetDeviceInfo, parameter, device.get());
  return {words.begin(), words.end()};
}

bool offers(const ComputeDevice& device, Mechanism mechanism, PartitionType type) {
  if (!has_mechanism(device, mechanism)) return false;
  if (mechanism == Mechanism::core && type == PartitionType::by_names) {
    return !device.parent() && device.has_extension("cl_intel_device_partition_by_names");
  }
  const Vocabulary& words = vocabulary(mechanism);
  return contains(query_words(device, mechanism, words.types_query),
                  words.types[static_cast<int>(type)]);
}

bool offers(const ComputeDevice& device, Mechanism mechanism, AffinityDomain domain) {
  if (!offers(device, mechanism, PartitionType::by_affinity_domain)) return false;
  const std::int64_t word = vocabulary(mechanism).domains[static_cast<int>(domain)];
  if (mechanism == Mechanism::core) {
    return (device_info<std::int64_t>(device.get(), CL_DEVICE_PARTITION_AFFINITY_DOMAIN) & word) !=
           0;
  }
  return contains(query_words(device, mechanism, CL_DEVICE_AFFINITY_DOMAINS_EXT), word);
}

bool offers(const ComputeDevice& device, Mechanism mechanism, const Partition& how) {
  const auto* affinity = std::get_if<ByAffinityDomain>(&how);
  // Drivers need not list next_fissionable among their domains.
  if (affinity != nullptr && affinity->domain != AffinityDomain::next_fissionable) {
    return offers(device, mechanism, affinity->domain);
  }
  return offers(device, mechanism, type_of(how));
}

/// The values of an enumeration, up to `last`, that either mechanism offers.
template <class Enum>
std::vector<Enum> offered(const ComputeDevice& device, Enum last) {
  std::vector<Enum> values;
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    const auto value = static_cast<Enum>(index);
    if (offers(device, Mechanism::core, value) || offers(device, Mechanism::fission, value)) {
      values.push_back(value);
    }
  }
  return values;
}

[[noreturn]] void fail_unsupported(const ComputeDevice& device, std::string_view wanted) {
  std::string supported;
  const auto append = [&](auto values) {
    for (const auto value : values) {
      supported += fmt::format("{}{}", supported.empty() ? "it supports " : ", ", to_string(value));
    }
  };
  append(device.partition_types());
  append(device.affinity_domains());
  fail(CL_INVALID_VALUE, fmt::format("partitioning {} ({})", device.name(), wanted),
       supported.empty() ? "it cannot be partitioned" : supported);
}

template <class Word>
std::vector<cl_device_id> call_driver(const ComputeDevice& device, const List& list,
                                      cl_int (*create)(cl_device_id, const Word*, cl_uint,
                                                       cl_device_id*, cl_uint*)) {
  const std::vector<Word> words(list.begin(), list.end());
  const std::string action = "partitioning " + device.name();
  cl_uint count = 0;
  check(create(device.get(), words.data(), 0, nullptr, &count), action);
  if (count == 0) fail(CL_DEVICE_PARTITION_FAILED, action, "the driver made no parts");
  std::vector<cl_device_id> handles(count);
  check(create(device.get(), words.data(), count, handles.data(), nullptr), action);
  return handles;
}

std::vector<ComputeDevice> create_parts(const ComputeDevice& device, Mechanism mechanism,
                                        const List& list) {
  const std::vector<cl_device_id> handles =
      mechanism == Mechanism::core ? call_driver(device, list, api().clCreateSubDevices)
                                   : call_driver(device, list,
                                                 required_function<clCreateSubDevicesEXT_fn>(
                                                     device.platform(), "clCreateSubDevicesEXT"));
  std::vector<ComputeDevice> parts;
  for (cl_device_id handle : handles) {
    parts.push_back(DeviceReference::part(handle, device, mechanism));
  }
  return parts;
}

/// Where parts must be kept for ever, a repeated request gets the same ones, so that they are few.
std::vector<ComputeDevice> find_or_create_parts(const ComputeDevice& device, Mechanism mechanism,
                                                const List& list) {
  if (!keeps_sub_devices(device)) return create_parts(device, mechanism, list);
  static std::mutex mutex;
  static auto* const kept =
      new std::map<std::tuple<cl_device_id, Mechanism, List>, std::vector<ComputeDevice>>;
  const std::scoped_lock lock(mutex);
  const std::tuple key(device.get(), mechanism, list);
  if (const auto found = kept->find(key); found != kept->end()) return found->second;
  return kept->emplace(key, create_parts(device, mechanism, list)).first->second;
}

std::vector<ComputeDevice> split(const ComputeDevice& device, const Partition& how,
                                 Mechanism preferred) {
  detail::validate(how, device.compute_units());
  for (const Mechanism mechanism : {preferred, Mechanism::core, Mechanism::fission}) {
    if (offers(device, mechanism, how)) {
      return find_or_create_parts(device, mechanism, encode(how, mechanism));
    }
  }
  const auto* affinity = std::get_if<ByAffinityDomain>(&how);
  fail_unsupported(device,
                   affinity != nullptr ? to_string(affinity->domain) : to_string(type_of(how)));
}

}  // namespace

std::vector<ComputeDevice> ComputeDevice::partition(const Partition& how) const {
  return split(*this, how, reference_->mechanism);
}

std::vector<ComputeDevice> ComputeDevice::partition_raw(const List& properties) const {
  if (properties.empty() || properties.front() == 0) {
    throw InvalidArgument("partition: the list is empty; begin it with a partition type");
  }
  for (const Mechanism mechanism : mechanisms) {
    if (const auto how = decode(properties, mechanism)) return split(*this, *how, mechanism);
  }
  List terminated = properties;
  terminated.insert(terminated.end(), {0, 0});
  for (const Mechanism mechanism : mechanisms) {
    if (has_mechanism(*this, mechanism)) return find_or_create_parts(*this, mechanism, terminated);
  }
  fail_unsupported(*this, fmt::format("{:#x}", properties.front()));
}

std::vector<PartitionType> ComputeDevice::partition_types() const {
  return offered(*this, PartitionType::by_affinity_domain);
}

std::vector<AffinityDomain> ComputeDevice::affinity_domains() const {
  return offered(*this, AffinityDomain::next_fissionable);
}

std::optional<Partition> ComputeDevice::partition_style() const {
  if (!reference_->parent) return std::nullopt;
  const Mechanism mechanism = reference_->mechanism;
  return decode(query_words(*this, mechanism, vocabulary(mechanism).style_query), mechanism);
}

}  // namespace kalta::opencl
