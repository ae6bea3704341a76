#include "backend/opencl/loader.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "runtime/shared_library.hpp"

namespace kalta::opencl {
namespace {

runtime::SharedLibrary open_library() {
  const char* path = std::getenv("KALTA_OPENCL_LIBRARY");
  if (path == nullptr || *path == '\0') {
    // A program that links or preloads OpenCL makes its handles with that library.
    if (runtime::SharedLibrary().find("clGetPlatformIDs") != nullptr) return {};
    path = "libOpenCL.so.1";
  }
  runtime::SharedLibrary library(path);
  if (!library.failure().empty()) {
    throw DeviceUnavailable(fmt::format(
        "the OpenCL library did not load ({}); install a loader such as ocl-icd and your device's "
        "driver",
        library.failure()));
  }
  return library;
}

void* find_function(const runtime::SharedLibrary& library, const char* name) {
  void* function = library.find(name);
  if (function == nullptr) {
    throw DeviceUnavailable(fmt::format(
        "the OpenCL library has no {}; install a loader for OpenCL 1.2 or later", name));
  }
  return function;
}

Api load() {
  runtime::SharedLibrary library = open_library();
  Api loaded;
#define KALTA_FIND(name) \
  loaded.name = reinterpret_cast<decltype(loaded.name)>(find_function(library, #name));
  KALTA_OPENCL_FUNCTIONS(KALTA_FIND)
#undef KALTA_FIND
  library.keep_open();
  return loaded;
}

}  // namespace

const Api& api() {
  fork_guard.enter();
  static const Api loaded = load();
  return loaded;
}

}  // namespace kalta::opencl
