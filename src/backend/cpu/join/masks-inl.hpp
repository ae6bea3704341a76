// Helpers for the loops of the join that are compiled for each instruction set.

#if defined(KALTA_CPU_JOIN_MASKS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef KALTA_CPU_JOIN_MASKS_INL_HPP
#undef KALTA_CPU_JOIN_MASKS_INL_HPP
#else
#define KALTA_CPU_JOIN_MASKS_INL_HPP
#endif

#include <hwy/highway.h>

#include <cstdint>

#if defined(__clang__)
#define KALTA_INDEPENDENT_TURNS _Pragma("clang loop vectorize(assume_safety)")
#else
#define KALTA_INDEPENDENT_TURNS _Pragma("GCC ivdep") _Pragma("GCC unroll 2")
#endif

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each lane.
template <class Tag>
HWY_INLINE std::uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::uint8_t bytes[8];
  const std::size_t count = hn::StoreMaskBits(tag, mask, bytes);
  std::uint64_t bits = 0;
  for (std::size_t b = 0; b < count; ++b) bits |= std::uint64_t{bytes[b]} << 8 * b;
  return bits;
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
