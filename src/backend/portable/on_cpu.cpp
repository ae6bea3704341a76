#include <oneapi/tbb/parallel_for.h>

#include <memory>

#include "backend/cpu/arena.hpp"
#include "backend/portable/batch.hpp"

namespace kalta::kernels {
namespace {

// The team is a constant here, so the compiler removes its reductions and strides.
#define KALTA_ROW(name, ...)       \
  +[](const Task& task) {          \
    double slot = 0;               \
    name(Team{0, 1, &slot}, task); \
  },
constexpr std::array entry_points = {KALTA_KERNELS(KALTA_ROW)};
#undef KALTA_ROW

}  // namespace

void run_on_cpu(const Batch& batch, const Device& device, int threads) {
  const auto entry_point = entry_points[static_cast<int>(batch.kernel)];
  const auto scratch = std::make_unique_for_overwrite<double[]>(batch.offsets.back().scratch);
  cpu::run_in_arena(device, threads, [&] {
    tbb::parallel_for(i64{0}, static_cast<i64>(batch.size()), [&](i64 series) {
      entry_point(task_of(series, batch.offsets.data(), batch.values.data(),
                          batch.parameters.data(), std::ssize(batch.parameters), batch.out.data(),
                          scratch.get()));
    });
  });
}

}  // namespace kalta::kernels
