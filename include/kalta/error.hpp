#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "kalta/export.hpp"

namespace kalta {

/// The base of everything Kalta throws, apart from std::bad_alloc. A message is one line that says
/// which operation failed, what was wrong and what would work.
class KALTA_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument, or the content of a file, that the operation cannot use.
class KALTA_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A device that was asked for by name is absent, or cannot run the operation.
class KALTA_API DeviceUnavailable : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// A driver call failed.
class KALTA_API DeviceError : public Error {
 public:
  DeviceError(const std::string& message, int code, std::string code_name)
      : Error(message), code_(code), code_name_(std::move(code_name)) {}

  /// The driver's own status, such as -5.
  [[nodiscard]] int code() const noexcept { return code_; }
  /// The name of that status, such as "CL_OUT_OF_RESOURCES".
  [[nodiscard]] const std::string& code_name() const noexcept { return code_name_; }

 private:
  int code_;
  std::string code_name_;
};

/// The caller asked the job to stop, through Execution::stop.
class KALTA_API Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace kalta
