#include "backend/cpu/profile/searcher.hpp"

#include "backend/cpu/profile/sweep.hpp"
#include "backend/cpu/profile/walk.hpp"

namespace kalta::cpu {
namespace {

class CpuSearcher final : public profile::Searcher {
 public:
  explicit CpuSearcher(const profile::Settings& settings) : settings_(settings) {}

  [[nodiscard]] profile::Shape shape(std::int32_t grade) const override {
    return grade == kernels::GRADE_RESTART ? walk_shape : sweep_shape(grade);
  }

  void start(std::span<const profile::TileSide> sides) override { sides_ = sides; }

  bool sweep(const profile::Sweep& sweep, profile::Effort& effort,
             detail::Monitor& monitor) override {
    const profile::TileSide& rows = sides_[sweep.row_side];
    const profile::TileSide& columns = sides_[sweep.column_side];
    if (sweep.grade != kernels::GRADE_RESTART) {
      return filter_sweep(settings_, sweep, rows, columns, effort, monitor);
    }
    walk_sweep(settings_.metric, sweep, rows, columns, effort, monitor);
    return true;
  }

  void finish() override {}

 private:
  profile::Settings settings_;
  std::span<const profile::TileSide> sides_;
};

}  // namespace

std::unique_ptr<profile::Searcher> make_searcher(const profile::Settings& settings) {
  return std::make_unique<CpuSearcher>(settings);
}

}  // namespace kalta::cpu
