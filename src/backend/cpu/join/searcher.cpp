#include "backend/cpu/join/searcher.hpp"

#include "backend/cpu/join/sweep.hpp"
#include "backend/cpu/join/walk.hpp"

namespace kalta::cpu {
namespace {

class CpuSearcher final : public join::Searcher {
 public:
  explicit CpuSearcher(const join::Settings& settings) : settings_(settings) {}

  [[nodiscard]] join::Shape shape(std::int32_t grade) const override {
    return grade == kernels::GRADE_RESTART ? walk_shape : sweep_shape(grade);
  }

  void start(std::span<const join::TileSide> sides) override { sides_ = sides; }

  bool sweep(const join::Sweep& sweep, join::Effort& effort,
             runtime::Monitor& /*monitor*/) override {
    const join::TileSide& rows = sides_[sweep.row_side];
    const join::TileSide& columns = sides_[sweep.column_side];
    if (sweep.grade == kernels::GRADE_RESTART) {
      walk_sweep(settings_, sweep, rows, columns, effort);
    } else if (settings_.tallies()) {
      tally_sweep(settings_, sweep, rows, columns, effort);
    } else {
      return filter_sweep(settings_, sweep, rows, columns, effort);
    }
    return true;
  }

  void finish() override {}

 private:
  join::Settings settings_;
  std::span<const join::TileSide> sides_;
};

}  // namespace

std::unique_ptr<join::Searcher> make_searcher(const join::Settings& settings) {
  return std::make_unique<CpuSearcher>(settings);
}

}  // namespace kalta::cpu
