#pragma once

#include <array>
#include <cstdint>

#include "backend/join/gpu_kernels.hpp"
#include "backend/join/searcher.hpp"

namespace kalta::join {

/// Places a GPU searcher's arrays in its one buffer.
class GpuArena : public GpuLayout {
 public:
  explicit GpuArena(const Settings& settings);

  /// A long window is so dear to measure that a suspect waits for the end of its pass, by when a
  /// better one has displaced most.
  static bool lets_suspects_wait(const Settings& settings) {
    return settings.k == 1 && settings.metric.window >= 512;
  }

  // Sweeps read past the last window: to the end of a strip or a block, and of a stage.
  static std::int64_t row_operands(std::int64_t windows, std::int64_t height);
  static std::int64_t column_pitch(std::int64_t windows);

  std::array<kernels::SideOffsets, 2> sides{};
  /// With the offsets that never change.
  kernels::Launch launch{};

 private:
  kernels::Cores take_cores(std::int32_t count, std::int32_t features);
};

}  // namespace kalta::join
