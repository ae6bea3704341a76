#include "bindings.hpp"
#include "kalta/device.hpp"

namespace kalta::python {

KALTA_BINDINGS(devices, m) {
  nb::class_<Device>(m, "Device")
      .def(nb::init<std::string_view>(), "id"_a)
      .def_prop_ro("id", &Device::id);
}

}  // namespace kalta::python
