#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace kalta::detail {

/// Counts the bytes that Kalta's buffers hold on one device.
class MemoryLedger {
 public:
  [[nodiscard]] std::int64_t held_bytes() const noexcept { return held_; }
  /// The most that was held at once since the last reset_peak().
  [[nodiscard]] std::int64_t peak_bytes() const noexcept { return peak_; }
  void reset_peak() noexcept { peak_ = held_.load(); }

  /// Counts an allocation or, if `bytes` is negative, a release.
  void add(std::int64_t bytes) noexcept {
    const std::int64_t held = held_ += bytes;
    std::int64_t peak = peak_;
    while (peak < held && !peak_.compare_exchange_weak(peak, held)) {
    }
  }

 private:
  std::atomic<std::int64_t> held_ = 0;
  std::atomic<std::int64_t> peak_ = 0;
};

/// `count` times `element_size`. Throws std::bad_alloc if that is more than any memory holds.
std::size_t array_bytes(std::size_t count, std::size_t element_size);

/// Throws Error unless `count` elements from `first` lie in a buffer of `size`.
void check_buffer_range(std::size_t first, std::size_t count, std::size_t size);

}  // namespace kalta::detail
