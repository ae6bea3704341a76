#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "command.hpp"
#include "kalta/opencl.hpp"
#include "kalta/search.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

using Json = nlohmann::ordered_json;
using Names = std::vector<std::string_view>;

struct Entry {
  DeviceInfo info;
  Names partition_types;
  Names affinity_domains;
};

/// A CPU or CUDA back end, or an OpenCL platform.
struct Group {
  std::string platform;
  std::vector<Entry> entries;
  std::string why_empty;
};

template <class Enum>
Names names_of(const std::vector<Enum>& values) {
  Names names;
  for (const Enum value : values) names.push_back(to_string(value));
  return names;
}

Entry cpu_entry(const DeviceInfo& info) {
  using enum PartitionType;
  Entry entry{info, names_of<PartitionType>({equally, by_counts, by_names})};
  for (int index = 0; index <= static_cast<int>(AffinityDomain::next_fissionable); ++index) {
    try {
      static_cast<void>(Device(info.id).partition(ByAffinityDomain{AffinityDomain{index}}));
      entry.affinity_domains.push_back(to_string(AffinityDomain{index}));
    } catch (const DeviceUnavailable&) {
      // This machine has no such domain.
    }
  }
  if (!entry.affinity_domains.empty())
    entry.partition_types.push_back(to_string(by_affinity_domain));
  return entry;
}

Group platform_group(const opencl::Platform& platform, const std::vector<DeviceInfo>& infos) {
  Group group{.platform = "A platform", .why_empty = "no devices"};
  try {
    group.platform = fmt::format("{} ({})", platform.name(), platform.version_text());
    for (const opencl::ComputeDevice& device : platform.devices()) {
      Entry& entry = group.entries.emplace_back(
          Entry{*std::ranges::find(infos, device.root_id(), &DeviceInfo::id)});
      if (!entry.info.why_unavailable.empty()) continue;
      entry.partition_types = names_of(device.partition_types());
      entry.affinity_domains = names_of(device.affinity_domains());
    }
  } catch (const Error& error) {
    group.why_empty = error.what();  // One broken driver must not hide the others.
  }
  return group;
}

/// Only a trial shows that a GPU is taken by another program, is full, or cannot load the kernels.
void try_out(DeviceInfo& info) {
  if (!info.why_unavailable.empty() || !info.is_gpu) return;
  try {
    const std::vector<double> values{1, 2, 4, 3, 1, 3, 4, 2};
    distance_profile(std::span(values).first(3), values, {}, {info.id});
  } catch (const Error& error) {
    info.why_unavailable = error.what();
  }
}

std::vector<Group> groups_of(Backend backend) {
  std::vector<DeviceInfo> infos = list_devices(backend);
  std::ranges::for_each(infos, try_out);
  std::vector<Group> groups;
  if (infos.empty()) return groups;
  if (backend == Backend::opencl) {
    for (const opencl::Platform& platform : opencl::platforms()) {
      groups.push_back(platform_group(platform, infos));
    }
    return groups;
  }
  groups.emplace_back();
  for (const DeviceInfo& info : infos) {
    groups.back().entries.push_back(backend == Backend::cpu ? cpu_entry(info) : Entry{info});
  }
  return groups;
}

void print_line(int depth, const std::string& text) {
  print(fmt::format("{:{}}{}\n", "", 2 * depth, printable(text)));
}

std::string listed(const Names& names) {
  std::string text;
  for (const std::string_view name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text.empty() ? "none" : text;
}

void print_entry(int depth, const Entry& entry) {
  const DeviceInfo& info = entry.info;
  print_line(depth, fmt::format("{}  {}", info.id, info.name));
  print_line(
      depth + 1,
      fmt::format("{} compute unit{}, {:.1f} GB, {}{}", info.compute_units,
                  info.compute_units == 1 ? "" : "s", static_cast<double>(info.memory_bytes) / 1e9,
                  info.has_fp64 ? "fp64" : "no fp64", info.is_gpu ? ", GPU" : ""));
  if (!info.why_unavailable.empty())
    return print_line(depth + 1, "unavailable: " + info.why_unavailable);
  print_line(depth + 1, "partitions: " + listed(entry.partition_types));
  if (!entry.affinity_domains.empty()) {
    print_line(depth + 1, "affinity domains: " + listed(entry.affinity_domains));
  }
}

void print_backend(const std::string& title, Backend backend) {
  print_line(0, title);
  const std::vector<Group> groups = groups_of(backend);
  if (groups.empty()) print_line(1, "unavailable: " + why_unavailable(backend));
  for (const Group& group : groups) {
    const int depth = group.platform.empty() ? 1 : 2;
    if (!group.platform.empty()) print_line(1, group.platform);
    if (group.entries.empty()) print_line(depth, group.why_empty);
    for (const Entry& entry : group.entries) print_entry(depth, entry);
  }
}

Json to_json(const Group& group, const Entry& entry) {
  const auto text_or_null = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  const DeviceInfo& info = entry.info;
  return {{"id", info.id},
          {"name", info.name},
          {"backend", to_string(info.backend)},
          {"platform", text_or_null(group.platform)},
          {"memory_bytes", info.memory_bytes},
          {"compute_units", info.compute_units},
          {"has_fp64", info.has_fp64},
          {"is_gpu", info.is_gpu},
          {"partition_types", entry.partition_types},
          {"affinity_domains", entry.affinity_domains},
          {"why_unavailable", text_or_null(info.why_unavailable)}};
}

void print_json() {
  Json devices = Json::array();
  for (const Backend backend : {Backend::cpu, Backend::cuda, Backend::opencl}) {
    const std::vector<Group> groups = groups_of(backend);
    if (groups.empty()) {
      print_message("note", fmt::format("{} is unavailable: {}", to_string(backend),
                                        why_unavailable(backend)));
    }
    for (const Group& group : groups) {
      for (const Entry& entry : group.entries) devices.push_back(to_json(group, entry));
    }
  }
  print(devices.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

class Devices : public Command {
  void declare(Arguments& arguments) override {
    arguments.flag("--json", json_, "Write a JSON list with an object for each device");
  }

  void run() override {
    if (json_) return print_json();
    print_backend("CPU", Backend::cpu);
    print_backend("CUDA", Backend::cuda);
    print_backend("OpenCL", Backend::opencl);
  }

  bool json_ = false;
};

const Registration devices_command("devices", "List the devices, and why any is missing",
                                   std::make_unique<Devices>());

}  // namespace
}  // namespace kalta::cli
