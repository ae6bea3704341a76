#include "kalta/opencl.hpp"

#include "devices.hpp"

namespace kalta::python {
namespace {

template <class Enum>
std::vector<std::string_view> names_of(const std::vector<Enum>& values) {
  std::vector<std::string_view> names;
  for (const Enum value : values) names.push_back(to_string(value));
  return names;
}

template <class Object>
nb::dict common_fields(const Object& object) {
  nb::dict fields;
  fields["name"] = object.name();
  fields["vendor"] = object.vendor();
  fields["version"] = nb::make_tuple(object.version().major, object.version().minor);
  fields["extensions"] = object.extensions();
  fields["handle"] = reinterpret_cast<std::uintptr_t>(object.get());
  return fields;
}

}  // namespace

KALTA_BINDINGS(opencl, m) {
  using opencl::ComputeDevice;
  using opencl::Platform;

  nb::class_<Platform>(m, "Platform")
      .def("fields",
           [](const Platform& platform) {
             nb::dict fields = common_fields(platform);
             fields["profile"] = platform.profile();
             fields["version_text"] = platform.version_text();
             fields["icd_suffix"] = platform.icd_suffix();
             return fields;
           })
      .def("devices",
           [](const Platform& platform, cl_device_type type) {
             return platform.devices(opencl::DeviceType{type});
           })
      .def("unload_compiler", &Platform::unload_compiler);

  nb::class_<ComputeDevice>(m, "ComputeDevice")
      .def(nb::init<const Device&>())
      .def("fields",
           [](const ComputeDevice& device) {
             nb::dict fields = common_fields(device);
             fields["root_id"] = device.root_id();
             fields["driver_version"] = device.driver_version();
             fields["compute_units"] = device.compute_units();
             fields["partition_types"] = names_of(device.partition_types());
             fields["affinity_domains"] = names_of(device.affinity_domains());
             return fields;
           })
      .def("platform", &ComputeDevice::platform)
      .def("parent", &ComputeDevice::parent)
      .def("to_device", &ComputeDevice::to_device)
      .def("partition",
           [](const ComputeDevice& device, const FlatPartition& how) {
             return device.partition(partition_of(how));
           })
      .def("partition_style", [](const ComputeDevice& device) {
        const std::optional<Partition> style = device.partition_style();
        return style ? std::optional(flatten(*style)) : std::nullopt;
      });

  m.def("platforms", [] { return without_gil(opencl::platforms); });
}

}  // namespace kalta::python
