#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace kalta::runtime {

/// A library that is opened at run time, and closed again unless it is kept.
class SharedLibrary {
 public:
  /// The program itself, with all that it links.
  SharedLibrary() = default;
  explicit SharedLibrary(const std::string& path);

  /// Why it did not open; empty if it did.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// Null if there is no such symbol.
  template <class Pointer = void*>
  [[nodiscard]] Pointer find(const char* name) const {
    return reinterpret_cast<Pointer>(address_of(name));
  }

  void keep_open() { static_cast<void>(handle_.release()); }

  /// The file that Kalta's own code was loaded from.
  static std::filesystem::path own_path();

 private:
  [[nodiscard]] void* address_of(const char* name) const;

  std::unique_ptr<void, int (*)(void*)> handle_{nullptr, nullptr};
  std::string failure_;
};

}  // namespace kalta::runtime
