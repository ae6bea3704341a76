#include "backend/opencl/loader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>

namespace kalta::opencl {
namespace {

void* open_library() {
  const char* path = std::getenv("KALTA_OPENCL_LIBRARY");
  if (path == nullptr || *path == '\0') {
    // A program that links or preloads OpenCL makes its handles with that library.
    if (dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr) return RTLD_DEFAULT;
    path = "libOpenCL.so.1";
  }
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw DeviceUnavailable(fmt::format(
        "the OpenCL library did not load ({}); install a loader such as ocl-icd and your device's "
        "driver",
        dlerror()));
  }
  return library;
}

void* find_function(void* library, const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) {
    throw DeviceUnavailable(fmt::format(
        "the OpenCL library has no {}; install a loader for OpenCL 1.2 or later", name));
  }
  return function;
}

Api load() {
  void* library = open_library();
  Api loaded;
#define KALTA_FIND(name) \
  loaded.name = reinterpret_cast<decltype(loaded.name)>(find_function(library, #name));
  KALTA_OPENCL_FUNCTIONS(KALTA_FIND)
#undef KALTA_FIND
  return loaded;
}

}  // namespace

const Api& api() {
  fork_guard.enter();
  static const Api loaded = load();
  return loaded;
}

}  // namespace kalta::opencl
