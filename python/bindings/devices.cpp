#include "devices.hpp"

#include "kalta/device.hpp"

namespace kalta::python {
namespace {

nb::dict fields_of_device(const DeviceInfo& info) {
  nb::dict fields;
  fields["id"] = info.id;
  fields["name"] = info.name;
  fields["backend"] = to_string(info.backend);
  fields["memory_bytes"] = info.memory_bytes;
  fields["compute_units"] = info.compute_units;
  fields["has_fp64"] = info.has_fp64;
  fields["is_gpu"] = info.is_gpu;
  fields["why_unavailable"] = info.why_unavailable;
  return fields;
}

}  // namespace

Partition partition_of(const FlatPartition& flat) {
  const auto& [type, numbers] = flat;
  switch (PartitionType{type}) {
    case PartitionType::equally:
      return Equally{numbers.at(0)};
    case PartitionType::by_counts:
      return ByCounts{numbers};
    case PartitionType::by_names:
      return ByNames{numbers};
    default:
      return ByAffinityDomain{AffinityDomain{numbers.at(0)}};
  }
}

FlatPartition flatten(const Partition& partition) {
  const int type = static_cast<int>(type_of(partition));
  if (const auto* how = std::get_if<Equally>(&partition)) return {type, {how->units}};
  if (const auto* how = std::get_if<ByCounts>(&partition)) return {type, how->counts};
  if (const auto* how = std::get_if<ByNames>(&partition)) return {type, how->names};
  return {type, {static_cast<int>(std::get<ByAffinityDomain>(partition).domain)}};
}

KALTA_BINDINGS(devices, m) {
  nb::class_<Device>(m, "Device")
      .def("info", [](const Device& device) { return fields_of_device(device.info()); })
      .def("members", &Device::members)
      .def("describe", describe)
      .def("partition", [](const Device& device, const FlatPartition& how) {
        return device.partition(partition_of(how));
      });

  // Whatever may start a driver can take seconds, so other threads run meanwhile.
  m.def("open", [](std::string_view id) { return without_gil([&] { return Device(id); }); });
  m.def("current_device", [] { return without_gil(current_device); });
  m.def("list_devices", [](int backend) {
    nb::list all;
    for (const DeviceInfo& info : without_gil([&] { return list_devices(Backend{backend}); })) {
      all.append(fields_of_device(info));
    }
    return all;
  });
  m.def("why_unavailable",
        [](int backend) { return without_gil([&] { return why_unavailable(Backend{backend}); }); });
  m.def("set_backend", [](int backend) { without_gil([&] { set_backend(Backend{backend}); }); });
  m.def("set_device", set_device);
  m.def("memory_budget_gb", memory_budget_gb);
  m.def("set_memory_budget_gb", set_memory_budget_gb);
}

}  // namespace kalta::python
