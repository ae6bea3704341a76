#include "backend/cpu/distances/comparer.hpp"

#include <utility>

#include "backend/cpu/distances/kernels.hpp"
#include "runtime/parallel.hpp"

namespace kalta::cpu {
namespace {

using distances::Layout;
using distances::Unit;

class CpuComparer final : public distances::Comparer {
 public:
  CpuComparer(const Device& device, distances::Comparison comparison, runtime::Monitor& monitor)
      : Comparer(device, comparison, monitor) {}

  [[nodiscard]] std::int64_t width_for(std::int64_t columns) const override {
    return columns == 1 ? 1 : distance_lanes();
  }

  void compare(const Layout& rows, std::span<const Unit> units, double work,
               const Deliver& deliver) override {
    // A lane does these in about a third of a millisecond.
    constexpr double cells_per_piece = 4e5;
    constexpr double least_cells_per_unit = 100;
    const double cells = comparison_.cells(rows.longest, panels_->longest) *
                         static_cast<double>(comparison_.rows_per_unit());
    const auto piece =
        1 + static_cast<std::int64_t>(cells_per_piece / (cells + least_cells_per_unit));
    const double unit_work = work / static_cast<double>(units.size());
    runtime::for_each_piece(std::ssize(units), piece, [&](std::int64_t begin, std::int64_t end) {
      run(rows, units.subspan(begin, end - begin), unit_work, deliver);
    });
  }

 private:
  void run(const Layout& rows, std::span<const Unit> units, double unit_work,
           const Deliver& deliver) const {
    constexpr double cells_between_polls = 2e7;
    const kernels::PairLaunch launch = launch_for(rows);
    const auto memory =
        hwy::AllocateAligned<double>((launch.outputs + launch.scratch) * launch.width);
    if (!memory) throw std::bad_alloc();
    kernels::Work work{.launch = launch,
                       .width = launch.width,
                       .row_extents = rows.extents.data(),
                       .rows = rows.values.get(),
                       .twiddles = twiddles_.data(),
                       .scratch = memory.get() + launch.outputs * launch.width,
                       .out = memory.get()};
    double unreported = 0;
    const std::function<void(double)> run_pass = [&](double share) {
      compare_unit(work, comparison_.kernel);
      unreported += share * unit_work;
      if (share < 1) monitor_.advance(std::exchange(unreported, 0));
    };
    for (const Unit unit : units) {
      work.row = unit.row;
      work.extent = panels_->extents[unit.panel];
      work.panel = panels_->values.get() + work.extent.start;
      for_each_pass(work.launch, rows, cells_between_polls, run_pass);
      deliver(unit, work.out);
    }
    monitor_.advance(unreported);
  }
};

}  // namespace

std::unique_ptr<distances::Comparer> make_comparer(const Device& device,
                                                   distances::Comparison comparison,
                                                   runtime::Monitor& monitor) {
  return std::make_unique<CpuComparer>(device, comparison, monitor);
}

}  // namespace kalta::cpu
