#include "kalta/opencl.hpp"

#include <nanobind/stl/pair.h>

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
  try {
    fields["version"] = nb::make_tuple(object.version().major, object.version().minor);
  } catch (const DeviceError&) {
    throw;
  } catch (const Error&) {
    // One odd driver must not hide the others.
    fields["version"] = nb::make_tuple(0, 0);
  }
  fields["extensions"] = object.extensions();
  fields["handle"] = reinterpret_cast<std::uintptr_t>(object.get());
  return fields;
}

template <class Handle>
Handle handle_at(std::uintptr_t address) {
  return reinterpret_cast<Handle>(address);  // NOLINT(performance-no-int-to-ptr)
}

opencl::Ownership ownership_of(bool adopts) {
  return adopts ? opencl::Ownership::adopt : opencl::Ownership::retain;
}

template <class Object>
nb::class_<Object> counted_class(nb::module_& m, const char* name) {
  return nb::class_<Object>(m, name)
      .def("handle",
           [](const Object& self) { return reinterpret_cast<std::uintptr_t>(self.get()); })
      .def("retain",
           [](const Object& self) { return reinterpret_cast<std::uintptr_t>(self.retain()); })
      .def("reference_count", &Object::reference_count)
      .def("platform", &Object::platform);
}

using Properties = std::vector<std::pair<cl_context_properties, cl_context_properties>>;

// The driver calls it, and may drop it, on any thread.
opencl::ContextOptions context_options(Properties properties,
                                       const std::optional<nb::callable>& on_error) {
  if (!on_error) return {std::move(properties)};
  const std::shared_ptr<nb::callable> held(new nb::callable(*on_error), [](nb::callable* callable) {
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire gil;
    delete callable;
  });
  return {std::move(properties), [held](std::string_view text, std::span<const std::byte> data) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire gil;
            try {
              (*held)(text_of(std::string(text)), nb::bytes(data.data(), data.size()));
            } catch (nb::python_error& error) {
              error.discard_as_unraisable("on_error");
            }
          }};
}

void bind_contexts(nb::module_& m) {
  using opencl::Accelerator;
  using opencl::Context;
  counted_class<Context>(m, "Context")
      .def_static("of_devices",
                  [](const std::vector<opencl::ComputeDevice>& devices, Properties properties,
                     const std::optional<nb::callable>& on_error) {
                    const opencl::ContextOptions options =
                        context_options(std::move(properties), on_error);
                    return without_gil([&] { return Context(devices, options); });
                  })
      .def_static("of_type",
                  [](const opencl::Platform& platform, cl_device_type type, Properties properties,
                     const std::optional<nb::callable>& on_error) {
                    const opencl::ContextOptions options =
                        context_options(std::move(properties), on_error);
                    return without_gil(
                        [&] { return platform.create_context(opencl::DeviceType{type}, options); });
                  })
      .def_static("of_handle",
                  [](std::uintptr_t handle, bool adopts) {
                    return Context(handle_at<cl_context>(handle), ownership_of(adopts));
                  })
      .def("devices", [](const Context& self) { return self.devices(); });

  counted_class<Accelerator>(m, "Accelerator")
      .def_static("of_descriptor",
                  [](const Context& context, cl_uint type, const nb::bytes& descriptor) {
                    return Accelerator(
                        context, opencl::AcceleratorType{type},
                        std::as_bytes(std::span(descriptor.c_str(), descriptor.size())));
                  })
      .def_static("of_handle",
                  [](const opencl::Platform& platform, std::uintptr_t handle, bool adopts) {
                    return Accelerator(platform, handle_at<cl_accelerator_intel>(handle),
                                       ownership_of(adopts));
                  })
      .def_static("is_supported", &Accelerator::is_supported)
      .def("type", [](const Accelerator& self) { return static_cast<cl_uint>(self.type()); })
      .def("descriptor",
           [](const Accelerator& self) {
             const std::vector<std::byte> bytes = self.descriptor();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("context", &Accelerator::context);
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
      .def_static("of_handle",
                  [](std::uintptr_t handle) { return Platform(handle_at<cl_platform_id>(handle)); })
      .def("function",
           [](const Platform& platform, const std::string& name) {
             return reinterpret_cast<std::uintptr_t>(platform.function<void (*)()>(name));
           })
      .def("unload_compiler", &Platform::unload_compiler);

  counted_class<ComputeDevice>(m, "ComputeDevice")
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
      .def_static("of_handle",
                  [](std::uintptr_t handle, bool adopts) {
                    return ComputeDevice(handle_at<cl_device_id>(handle), ownership_of(adopts));
                  })
      .def("is_of_type", [](const ComputeDevice& device,
                            cl_device_type type) { return device.is(opencl::DeviceType{type}); })
      .def("partition_raw", &ComputeDevice::partition_raw)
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

  bind_contexts(m);
  m.def("platforms", [] { return without_gil(opencl::platforms); });
}

}  // namespace kalta::python
