#include "backend/cpu/join/rows.hpp"

#include <algorithm>
#include <vector>

#include "backend/cpu/join/query.hpp"
#include "backend/cpu/join/select.hpp"
#include "backend/cpu/join/warp.hpp"
#include "backend/join/rolling.hpp"
#include "runtime/array.hpp"
#include "runtime/parallel.hpp"
#include "runtime/stop.hpp"

namespace kalta::cpu {
namespace {

class CpuRowMeasurer final : public join::RowMeasurer {
 public:
  explicit CpuRowMeasurer(const join::RowJob& job) : job_(job) {}

  [[nodiscard]] bool is_shared() const override { return true; }

  void measure(const kernels::Side& query, std::int64_t position,
               std::span<double> distances) override {
    Query(job_.metric, query, position, Rounding::to_grid).measure_all(job_.series, distances);
  }

  void measure_stretches(std::int64_t start, std::int64_t rank,
                         std::span<double> distances) override {
    const std::int64_t parts = job_.parts;
    std::vector<Query> queries;
    for (std::int64_t i = 0; i < parts; ++i)
      queries.emplace_back(job_.metric, job_.series, start + i, Rounding::to_grid);
    const std::int64_t block = std::min(std::ssize(distances), job_.stretches_a_block());
    const std::int64_t stride = block + parts - 1;
    runtime::Array<double> table(parts * stride);
    for (std::int64_t first = 0; first < std::ssize(distances); first += block) {
      const std::int64_t count = std::min(block, std::ssize(distances) - first);
      for (std::int64_t i = 0; i < parts; ++i) {
        runtime::poll();
        queries[i].measure(job_.series, first, std::span(&table[i * stride], count + parts - 1));
      }
      select_mpdists(table.data(), parts, stride, rank, distances.subspan(first, count));
    }
  }

  void bound_warps(const join::Enveloped& shape, std::span<double> bounds) override {
    const std::int64_t window = job_.metric.window;
    const std::int64_t piece = std::clamp<std::int64_t>((1 << 26) / window, 64, 8192);
    runtime::for_each_piece(job_.series.size, piece, [&](std::int64_t begin, std::int64_t end) {
      std::vector<double> values(job_.series.value + begin, job_.series.value + end + window - 1);
      values.resize(values.size() + warp_lanes, values.back());
      const join::Envelope envelope(values, job_.band);
      cpu::bound_warps({job_.metric, job_.band, shape}, job_.series, begin,
                       {values.data(), envelope.lower.data(), envelope.upper.data()},
                       bounds.subspan(begin, end - begin));
    });
  }

  void measure_warps(const join::Enveloped& shape, std::span<const std::int64_t> starts,
                     double farthest, double* distances) override {
    const std::int64_t cells = job_.metric.window * (2 * job_.band + 1);
    runtime::for_each_piece(std::ssize(starts), warp_lanes * (1 + (1 << 15) / cells),
                            [&](std::int64_t begin, std::int64_t end) {
                              cpu::measure_warps({job_.metric, job_.band, shape}, job_.series,
                                                 starts.subspan(begin, end - begin), farthest,
                                                 distances);
                            });
  }

 private:
  join::RowJob job_;
};

}  // namespace

std::unique_ptr<join::RowMeasurer> make_row_measurer(const join::RowJob& job) {
  return std::make_unique<CpuRowMeasurer>(job);
}

}  // namespace kalta::cpu
