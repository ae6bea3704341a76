#pragma once

#include <string>
#include <string_view>

#include "kalta/error.hpp"
#include "kalta/export.hpp"

namespace kalta::random {

/// The values are those of curandStatus.
enum class Status {
  success = 0,
  version_mismatch = 100,
  not_initialized = 101,
  allocation_failed = 102,
  type_error = 103,
  out_of_range = 104,
  length_not_multiple = 105,
  double_precision_required = 106,
  launch_failure = 201,
  preexisting_failure = 202,
  initialization_failed = 203,
  arch_mismatch = 204,
  internal_error = 999,
};

/// cuRAND's name, such as "CURAND_STATUS_OUT_OF_RANGE"; "CURAND_STATUS_UNKNOWN" for a value outside
/// the enumeration.
KALTA_API std::string_view to_string(Status status) noexcept;

/// A request that the random streams refuse. Its message ends with the status's name.
class KALTA_API StatusError : public InvalidArgument {
 public:
  StatusError(Status status, const std::string& message)
      : InvalidArgument(message + " (" + std::string(to_string(status)) + ")"), status_(status) {}

  [[nodiscard]] Status status() const noexcept { return status_; }

 private:
  Status status_;
};

}  // namespace kalta::random
