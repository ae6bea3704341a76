#include "backend/join/gpu_searcher.hpp"

#include <utility>

#include "backend/join/gpu_pass.hpp"
#include "backend/join/gpu_screen.hpp"

namespace kalta::join {
namespace {

using kernels::STEP_GROUP;

class GpuSearcher final : public Searcher {
 public:
  GpuSearcher(const Settings& settings, std::unique_ptr<GpuKernels> kernels, const Tuning& tuning)
      : settings_(settings),
        use_tensor_cores_(tuning.tensor_cores && settings.metric.normalize && !settings.tallies() &&
                          kernels->has_tensor_cores()),
        pass_(settings, std::move(kernels)),
        screen_(settings, pass_, tuning.screening == Screening::always) {}

  [[nodiscard]] Shape shape(std::int32_t grade) const override {
    if (grade == kernels::GRADE_RESTART) return {1, pass_.kernels().lanes()};
    if (arithmetic(grade) == Arithmetic::float64_tensor) {
      return {kernels::TENSOR_STRIPS, kernels::TENSOR_WIDTH};
    }
    return {kernels::LANE_STRIPS, pass_.kernels().lanes() * STEP_GROUP};
  }

  void start(std::span<const TileSide> sides) override {
    sides_ = sides;
    pass_.load(sides);
  }

  bool sweep(const Sweep& sweep, Effort& effort, runtime::Monitor& monitor) override {
    pass_.begin(sweep, arithmetic(sweep.grade));
    pass_.launch.bands = std::ssize(sweep.strips) / shape(sweep.grade).strips;
    pass_.kernels().write(pass_.launch.strips, std::as_bytes(std::span(sweep.strips)));
    const bool may_give_up = sweep.grade != kernels::GRADE_RESTART && !settings_.tallies();
    if (may_give_up && sweep.layout.blocks >= 16) scout(sweep.grade);
    const bool is_done = pass_.run(
        sweep, monitor, [&] { run_batch(sweep.grade); },
        [&] {
          return may_give_up &&
                 (is_flooded(pass_.effort(), sweep.grade, settings_, pass_.windows()) ||
                  leaves_too_much_doubt(sweep));
        });
    effort = pass_.effort();
    return is_done;
  }

  std::optional<Leftovers> screen(const Sweep& sweep, Effort& effort,
                                  runtime::Monitor& monitor) override {
    return screen_.run(sweep, effort, monitor);
  }

  void finish() override { pass_.store(sides_); }

 private:
  [[nodiscard]] Arithmetic arithmetic(std::int32_t grade) const {
    if (grade == kernels::GRADE_FLOAT32) return Arithmetic::float32;
    return use_tensor_cores_ ? Arithmetic::float64_tensor : Arithmetic::float64;
  }

  /// A whole block is so many more neighbors than the seeds that it would overflow the list.
  void scout(std::int32_t grade) {
    kernels::Launch& launch = pass_.launch;
    launch.is_scouting = 1;
    for (const std::int64_t turns : {1, 4}) {
      launch.end_item = launch.first_item + turns * launch.bands;
      run_batch(grade);
      launch.first_item = launch.end_item;
    }
    launch.is_scouting = 0;
  }

  void run_batch(std::int32_t grade) {
    const kernels::Launch& launch = pass_.launch;
    const std::int64_t items = launch.end_item - launch.first_item;
    if (grade == kernels::GRADE_RESTART) {
      pass_.prepare_operands(GpuKernel::prepare_walk);
      pass_.launch_groups(GpuKernel::walk_diagonal, items);
    } else {
      pass_.prepare_operands();
      if (arithmetic(grade) != Arithmetic::float64_tensor && !settings_.tallies()) {
        pass_.launch_lanes(GpuKernel::pool, STEP_GROUP * launch.column_pitch);
      }
      pass_.launch_groups(GpuKernel::sweep, items);
    }
    pass_.collect(false);
  }

  /// Whether the next grade is cheaper than measuring all that this one leaves in doubt.
  [[nodiscard]] bool leaves_too_much_doubt(const Sweep& sweep) const {
    if (!GpuArena::lets_suspects_wait(settings_)) return false;
    const double cheapness = sweep.grade == kernels::GRADE_FLOAT32 ? 32 : 2;
    const double windows = static_cast<double>(pass_.windows()) / (sides_.size() == 1 ? 2 : 1);
    const double doubtful = pass_.effort().measured + static_cast<double>(pass_.waiting());
    return doubtful > 2 * windows + sweep.pairs / (cheapness * settings_.metric.window);
  }

  Settings settings_;
  bool use_tensor_cores_;
  GpuPass pass_;
  GpuScreen screen_;
  std::span<const TileSide> sides_;
};

}  // namespace

std::unique_ptr<Searcher> make_gpu_searcher(std::unique_ptr<GpuKernels> kernels,
                                            const Settings& settings, const Tuning& tuning) {
  return std::make_unique<GpuSearcher>(settings, std::move(kernels), tuning);
}

}  // namespace kalta::join
