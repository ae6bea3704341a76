#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace kalta::testing {

/// A library in the lib folder beside the folder of the running test.
inline std::string test_library_path(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" /
         ("lib" + name + ".so");
}

/// The object that such a library exports under its own name.
template <class State>
State& test_library_state(const std::string& name) {
  void* library = dlopen(test_library_path(name).c_str(), RTLD_NOW);
  void* state = library == nullptr ? nullptr : dlsym(library, name.c_str());
  if (state == nullptr) throw std::runtime_error(dlerror());
  return *static_cast<State*>(state);
}

}  // namespace kalta::testing
