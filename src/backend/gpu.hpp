#pragma once

#include <string>

namespace kalta::detail {

/// What automatic choice knows of a usable GPU.
struct Gpu {
  std::string id;
  int compute_units = 0;
  double clock_ghz = 0;
  /// Float32 throughput over float64 throughput.
  double fp64_ratio = 0;
  bool is_nvidia = false;
  /// Whether Kalta has already made its context.
  bool is_warm = false;
};

}  // namespace kalta::detail
