// The register block of a sweep: its sums stay in registers from the first step to the last.

#if defined(KALTA_CPU_JOIN_BLOCK_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef KALTA_CPU_JOIN_BLOCK_INL_HPP
#undef KALTA_CPU_JOIN_BLOCK_INL_HPP
#else
#define KALTA_CPU_JOIN_BLOCK_INL_HPP
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "backend/cpu/join/masks-inl.hpp"
#include "kernels/prelude.h"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {

// As many sums as leave registers for the operands. Chosen on Zen 4 with the walk benchmark.
#if HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64
inline constexpr int band_strips = 6;
inline constexpr int block_vectors = 3;
#else
inline constexpr int band_strips = 4;
inline constexpr int block_vectors = 2;
#endif

/// A band's operands at one step.
template <class T>
struct RowStep {
  T p[band_strips];
  T q[band_strips];
  T partner[band_strips];
  T own[band_strips];
};

/// A block's column operands; step t reads them from element t on.
template <class T>
struct Columns {
  const T* p;
  const T* q;
  const T* partner;
  const T* own;
};

/// `Mutual` is false when the columns seek no neighbors.
template <class T, bool Normalize, bool Mutual>
struct Block {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  static constexpr int lanes = hn::MaxLanes(Tag{});
  static constexpr int width = block_vectors * lanes;

  /// Negative where the sum is past the threshold.
  static HWY_INLINE Vector margin(Vector sum, Vector own, Vector partner) {
    if constexpr (Normalize) return hn::MulSub(own, partner, sum);
    return hn::Sub(hn::Sub(sum, partner), own);
  }

  /// The direct sums. `rows` holds `window` values for each strip in turn.
  HWY_NOINLINE void start(const T* HWY_RESTRICT rows, const T* HWY_RESTRICT columns,
                          const T* HWY_RESTRICT column_means, std::int64_t window) {
    const Tag tag;
    Vector sum[band_strips][block_vectors];
    KALTA_UNROLL for (auto& strip : sum) {
      KALTA_UNROLL for (Vector& one : strip) one = hn::Zero(tag);
    }
    for (std::int64_t k = 0; k < window; ++k) {
      Vector column[block_vectors];
      KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
        column[v] = hn::LoadU(tag, columns + k + v * lanes);
        if (Normalize) column[v] = hn::Sub(column[v], hn::LoadU(tag, column_means + v * lanes));
      }
      KALTA_UNROLL for (int r = 0; r < band_strips; ++r) {
        const Vector row = hn::Set(tag, rows[r * window + k]);
        KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
          const Vector gap = hn::Sub(row, column[v]);
          sum[r][v] =
              Normalize ? hn::MulAdd(row, column[v], sum[r][v]) : hn::MulAdd(gap, gap, sum[r][v]);
        }
      }
    }
    store(sum);
  }

  /// Takes the steps from `step` to `end`, but stops after one that has a suspect and returns it.
  HWY_NOINLINE int run(const RowStep<T>* HWY_RESTRICT rows, Columns<T> columns, int step, int end) {
    const Tag tag;
    Vector sum[band_strips][block_vectors];
    KALTA_UNROLL for (int r = 0; r < band_strips; ++r) {
      KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
        sum[r][v] = hn::Load(tag, &sums[r][v * lanes]);
      }
    }
    for (std::int64_t t = step; t < end; ++t) {
      const RowStep<T>& row = rows[t];
      add<false>(sum, row.p, (Normalize ? columns.q : columns.p) + t);
      add<true>(sum, row.q, (Normalize ? columns.p : columns.q) + t);
      Vector signs = test<true>(sum, row.own, columns.partner + t, hn::Zero(tag));
      if (Mutual) signs = test<false>(sum, row.partner, columns.own + t, signs);
      if (HWY_UNLIKELY(!hn::AllFalse(tag, negative(signs)))) {
        store(sum);
        return static_cast<int>(t);
      }
    }
    return end;
  }

  /// A bit for each column that is suspect against strip `r`, after `run` has stopped at `step`.
  HWY_INLINE std::uint64_t suspects(const RowStep<T>& row, Columns<T> columns, int step,
                                    int r) const {
    const Tag tag;
    std::uint64_t bits = 0;
    KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
      const Vector sum = hn::Load(tag, &sums[r][v * lanes]);
      const int at = step + v * lanes;
      Vector signs = margin(sum, hn::Set(tag, row.own[r]), hn::LoadU(tag, columns.partner + at));
      if (Mutual) {
        signs = hn::Or(signs,
                       margin(sum, hn::LoadU(tag, columns.own + at), hn::Set(tag, row.partner[r])));
      }
      bits |= bits_of(tag, negative(signs)) << v * lanes;
    }
    return bits;
  }

  /// The column that seems nearest to strip `r` at `step`. It is only a guess.
  HWY_INLINE int likeliest(Columns<T> columns, int step, int r) const {
    const Tag tag;
    Vector score[block_vectors];
    KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
      const Vector sum = hn::Load(tag, &sums[r][v * lanes]);
      const Vector partner = hn::LoadU(tag, columns.partner + step + v * lanes);
      score[v] = Normalize ? hn::Div(sum, partner) : hn::Sub(partner, sum);
    }
    Vector best = score[0];
    KALTA_UNROLL for (int v = 1; v < block_vectors; ++v) best = hn::Max(best, score[v]);
    best = hn::MaxOfLanes(tag, best);
    KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
      const auto lane = static_cast<int>(hn::FindFirstTrue(tag, hn::Eq(score[v], best)));
      if (lane >= 0) return v * lanes + lane;
    }
    return 0;
  }

  HWY_ALIGN T sums[band_strips][width];

 private:
  using Sums = Vector[band_strips][block_vectors];

  static HWY_INLINE hn::Mask<Tag> negative(Vector signs) {
    const hn::RebindToSigned<Tag> integers;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    // On x86 a mask is the sign bits and nothing more.
    return hn::RebindMask(Tag{}, hn::MaskFromVec(hn::BitCast(integers, signs)));
#else
    return hn::RebindMask(Tag{}, hn::Lt(hn::BitCast(integers, signs), hn::Zero(integers)));
#endif
  }

  template <bool Leaving>
  static HWY_INLINE void add(Sums& sum, const T* rows, const T* columns) {
    const Tag tag;
    Vector column[block_vectors];
    KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
      column[v] = hn::LoadU(tag, columns + v * lanes);
    }
    KALTA_UNROLL for (int r = 0; r < band_strips; ++r) {
      const Vector row = hn::Set(tag, rows[r]);
      KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
        const Vector gap = hn::Sub(row, column[v]);
        sum[r][v] = Normalize ? hn::MulAdd(row, column[v], sum[r][v])
                    : Leaving ? hn::NegMulAdd(gap, gap, sum[r][v])
                              : hn::MulAdd(gap, gap, sum[r][v]);
      }
    }
  }

  template <bool RowsOwn>
  static HWY_INLINE Vector test(const Sums& sum, const T* rows, const T* columns, Vector signs) {
    const Tag tag;
    Vector column[block_vectors];
    KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
      column[v] = hn::LoadU(tag, columns + v * lanes);
    }
    KALTA_UNROLL for (int r = 0; r < band_strips; ++r) {
      const Vector row = hn::Set(tag, rows[r]);
      Vector strip =
          RowsOwn ? margin(sum[r][0], row, column[0]) : margin(sum[r][0], column[0], row);
      KALTA_UNROLL for (int v = 1; v < block_vectors; ++v) {
        strip = hn::Or(
            strip, RowsOwn ? margin(sum[r][v], row, column[v]) : margin(sum[r][v], column[v], row));
      }
      signs = hn::Or(signs, strip);
    }
    return signs;
  }

  HWY_INLINE void store(const Sums& sum) {
    KALTA_UNROLL for (int r = 0; r < band_strips; ++r) {
      KALTA_UNROLL for (int v = 0; v < block_vectors; ++v) {
        hn::Store(sum[r][v], Tag{}, &sums[r][v * lanes]);
      }
    }
  }
};

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
