#pragma once

// A warp's columns in a screen, and their products with 64 rows on float16 tensor cores.
//
// Hopper's `wgmma` and the older `mma` lay out registers alike. With g = lane / 4 and k = lane % 4,
// sum 4r + e of a tile is that of row 8r + 2k + e % 2 and column g + e / 2 * 8.

#include "backend/cuda/join/screen_cores.cuh"

namespace kalta::kernels {

constexpr i32 product_rows = 64;
constexpr i32 tile_columns = 16;
constexpr i32 tile_sums = product_rows * tile_columns / 32;

template <i32 Features, i32 Tiles>
class HeldColumns {
  /// Of 16 features.
  static constexpr i32 steps = Features / 16;
  /// The words of eight cores.
  static constexpr i32 group_words = 4 * Features;

 public:
  using Sums = float[Tiles][tile_sums];

  KALTA_GPU_FN void load(const u32* features, i32 lane) {
    KALTA_UNROLL for (i32 tile = 0; tile < Tiles; ++tile) {
      KALTA_UNROLL for (i32 step = 0; step < steps; ++step) {
        const u32* at = features + 2 * tile * group_words + 64 * step + lane;
        held_[tile][step] = {at[0], at[group_words], at[32], at[group_words + 32]};
      }
    }
  }

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
  /// Call it between writing rows to team memory and the barrier.
  static KALTA_GPU_FN void publish_rows() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  /// For four warps together. `rows` are in team memory.
  KALTA_GPU_FN void start_products(const u32* rows, i32 /*lane*/, Sums& sums) const {
    // In units of 16 bytes: the address, and the ways to the next 8 features and the next 8 cores.
    const u64 descriptor =
        (__cvta_generic_to_shared(rows) >> 4 & 0x3fff) | u64{8} << 16 | u64{group_words / 4} << 32;
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    KALTA_UNROLL for (i32 tile = 0; tile < Tiles; ++tile) {
      KALTA_UNROLL for (i32 step = 0; step < steps; ++step) {
        multiply(held_[tile][step], descriptor + 16 * step, step > 0, sums[tile]);
      }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }

  /// No sum may be read before this.
  static KALTA_GPU_FN void finish_products(Sums& sums) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    KALTA_UNROLL for (i32 tile = 0; tile < Tiles; ++tile) {
      KALTA_UNROLL for (float& sum : sums[tile]) asm volatile("" : "+f"(sum)::"memory");
    }
  }

 private:
  static KALTA_GPU_FN void multiply(const uint4& a, u64 descriptor, i32 adds, float* s) {
#define KALTA_FOUR(at) "+f"(s[at]), "+f"(s[(at) + 1]), "+f"(s[(at) + 2]), "+f"(s[(at) + 3])
    asm volatile(
        "{.reg .pred adds; setp.ne.b32 adds, %37, 0;"
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
        "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
        "%24,%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, adds, 1, 1, 0;}"
        : KALTA_FOUR(0), KALTA_FOUR(4), KALTA_FOUR(8), KALTA_FOUR(12), KALTA_FOUR(16),
          KALTA_FOUR(20), KALTA_FOUR(24), KALTA_FOUR(28)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(descriptor), "r"(adds));
#undef KALTA_FOUR
  }
#else
  static KALTA_GPU_FN void publish_rows() {}

  KALTA_GPU_FN void start_products(const u32* rows, i32 lane, Sums& sums) const {
    KALTA_UNROLL for (i32 step = 0; step < steps; ++step) {
      KALTA_UNROLL for (i32 r = 0; r < product_rows / 8; ++r) {
        const u32* at = rows + r * group_words + 64 * step + lane;
        KALTA_UNROLL for (i32 tile = 0; tile < Tiles; ++tile) {
          float* s = sums[tile] + 4 * r;
          if (step == 0) s[0] = s[1] = s[2] = s[3] = 0;
          multiply(held_[tile][step], at[0], at[32], s);
        }
      }
    }
  }

  static KALTA_GPU_FN void finish_products(Sums& /*sums*/) {}

 private:
  static KALTA_GPU_FN void multiply(const uint4& a, u32 b0, u32 b1, float* s) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
#else
    __trap();
#endif
  }
#endif

  uint4 held_[Tiles][steps];
};

}  // namespace kalta::kernels
