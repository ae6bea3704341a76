#include <fmt/core.h>

#include <array>

#include "backend/driver.hpp"
#include "kalta/error.hpp"

// A back end is a folder that defines kalta::<name>::driver().
#define KALTA_BACKENDS(X) X(cpu) X(cuda) X(opencl)

#define KALTA_DECLARE_DRIVER(name) \
  namespace kalta::name {          \
  const backend::Driver& driver(); \
  }
KALTA_BACKENDS(KALTA_DECLARE_DRIVER)

namespace kalta::backend {

std::span<const Driver* const> drivers() {
#define KALTA_DRIVER(name) &name::driver(),
  static const std::array all{KALTA_BACKENDS(KALTA_DRIVER)};
  return all;
}

const Driver& driver_of(Backend backend) {
  for (const Driver* driver : drivers()) {
    if (driver->backend() == backend) return *driver;
  }
  throw InvalidArgument(
      fmt::format("{} is no single back end; name one device", to_string(backend)));
}

}  // namespace kalta::backend
