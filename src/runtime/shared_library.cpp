#include "runtime/shared_library.hpp"

#include <dlfcn.h>

namespace kalta::runtime {

SharedLibrary::SharedLibrary(const std::string& path)
    : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose),
      failure_(handle_ ? "" : dlerror()) {}

void* SharedLibrary::address_of(const char* name) const {
  return failure_.empty() ? dlsym(handle_ ? handle_.get() : RTLD_DEFAULT, name) : nullptr;
}

std::filesystem::path SharedLibrary::own_path() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&own_path), &own);
  return own.dli_fname;
}

}  // namespace kalta::runtime
