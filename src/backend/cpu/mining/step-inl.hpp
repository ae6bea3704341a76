// One step of a vector of walks; see diagonals.hpp.

#if defined(KALTA_CPU_MINING_STEP_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef KALTA_CPU_MINING_STEP_INL_HPP
#undef KALTA_CPU_MINING_STEP_INL_HPP
#else
#define KALTA_CPU_MINING_STEP_INL_HPP
#endif

#include <hwy/highway.h>

#include "backend/cpu/mining/diagonals.hpp"
#include "kernels/prelude.h"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
inline constexpr int lanes = hn::MaxLanes(Tag{});

template <bool Normalize>
class RowStep {
 public:
  HWY_INLINE RowStep(const Steps& steps, std::int64_t row)
      : p_(hn::Set(Tag{}, steps.p[row])),
        q_(hn::Set(Tag{}, steps.q[row])),
        fall_(hn::Set(Tag{}, steps.fall[row])),
        bias_(hn::Set(Tag{}, steps.bias[row])),
        rounding_(hn::Set(Tag{}, Normalize ? 0x1p-49 * (1 + steps.fall[row]) : 0x1p-50)) {}

  /// Moves walks on to the columns from `column` on, and returns the least that their biased sums
  /// can be.
  HWY_INLINE Vector take(const Steps& steps, std::int64_t column, Vector& sum,
                         Vector& error) const {
    const Tag tag;
    const Vector p = hn::LoadU(tag, steps.p + column);
    const Vector q = hn::LoadU(tag, steps.q + column);
    if constexpr (Normalize) {
      const Vector column_fall = hn::LoadU(tag, steps.fall + column);
      const Vector fall = hn::Mul(fall_, column_fall);
      sum = hn::MulSub(sum, fall, hn::MulAdd(p_, q, hn::Mul(q_, p)));
      error = hn::MulAdd(error, fall, hn::MulAdd(rounding_, column_fall, rounding_));
    } else {
      const Vector entering = hn::Sub(p_, p);
      const Vector leaving = hn::Sub(q_, q);
      const Vector grown = hn::MulAdd(entering, entering, sum);
      sum = hn::NegMulAdd(leaving, leaving, grown);
      error = hn::MulAdd(rounding_, hn::Abs(grown), error);
    }
    return hn::Add(hn::Sub(sum, error), hn::Add(bias_, hn::LoadU(tag, steps.bias + column)));
  }

 private:
  Vector p_, q_, fall_, bias_, rounding_;
};

HWY_INLINE std::uint32_t bits_of(hn::Mask<Tag> mask) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(Tag{}, mask, bytes);
  return bytes[0];
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
