#pragma once

// The table of portable kernels, as data.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/table.h"

namespace kalta::kernels {

#define KALTA_ROW(name, ...) name,
enum class KernelId { KALTA_KERNELS(KALTA_ROW) };
#undef KALTA_ROW

/// What a kernel needs for one series.
struct Needs {
  std::int64_t outputs;
  std::int64_t scratch;
  double operations;
};

struct KernelInfo {
  KernelId id;
  std::string_view name;
  Needs (*needs)(std::int64_t n, std::span<const double> p);
};

#define KALTA_ROW(name, outputs, scratch, operations, ...)                                        \
  KernelInfo{KernelId::name, #name,                                                               \
             []([[maybe_unused]] std::int64_t n, [[maybe_unused]] std::span<const double> p) {    \
               return Needs{static_cast<std::int64_t>(outputs),                                   \
                            static_cast<std::int64_t>(scratch), static_cast<double>(operations)}; \
             }},
/// In the order of KernelId.
inline constexpr std::array catalog = {KALTA_KERNELS(KALTA_ROW)};
#undef KALTA_ROW

constexpr const KernelInfo& info(KernelId kernel) { return catalog[static_cast<int>(kernel)]; }

}  // namespace kalta::kernels
