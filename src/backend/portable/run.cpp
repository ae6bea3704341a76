#include "backend/portable/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "backend/driver.hpp"
#include "backend/portable/worker.hpp"
#include "core/float64.hpp"
#include "kalta/error.hpp"
#include "runtime/arena.hpp"
#include "runtime/memory.hpp"
#include "runtime/parallel.hpp"

namespace kalta::kernels {
namespace {

/// Long enough to hide the handing out, and short enough to end together.
constexpr double cpu_piece_nanoseconds = 1e5;
/// A team's speed on an H100, as a share of a core's, and how many run on one multiprocessor.
constexpr double cores_per_team = 0.3;
constexpr double teams_per_unit = 4;
/// A display's driver kills a launch that takes a few seconds.
constexpr double launch_nanoseconds = 2e8;
/// Enough to fill a GPU, and little enough that progress and cancellation are prompt.
constexpr std::int64_t gpu_piece_bytes = std::int64_t{256} << 20;

/// From the features benchmark on an H100, where copies are from pageable memory.
backend::JobCost estimate(const Piece& whole, const Execution& execution) {
  constexpr double teams_at_once = 132 * teams_per_unit;
  constexpr double copied_values_per_second = 1e9;
  const double seconds = whole.nanoseconds * 1e-9;
  const auto series = static_cast<double>(std::max<std::int64_t>(whole.size, 1));
  const double gpu_seconds =
      seconds / (cores_per_team * std::min(series, teams_at_once)) +
      static_cast<double>(whole.totals.values + whole.totals.out) / copied_values_per_second;
  return {.cpu_seconds =
              seconds / std::min<double>(
                            series, runtime::usable_threads(execution.device, execution.threads)),
          .gpu_seconds = gpu_seconds};
}

/// The nanoseconds of a core's work that a device does for each of so many series in one launch.
double launch_work(const Device& device, std::int64_t series) {
  const double teams = device.compute_units() * (device.is_gpu() ? teams_per_unit : 1);
  return launch_nanoseconds * cores_per_team * std::min(1.0, teams / static_cast<double>(series));
}

void add(Piece& piece, Sizer& sizer) {
  piece.totals = piece.totals + sizer(piece.first + piece.size++);
  piece.nanoseconds += sizer.nanoseconds();
}

struct Schedule {
  std::vector<Piece> pieces;
  std::int64_t workers = 1;
};

Schedule schedule(double* out, const Job& job, const BatchView& rows, const Device& device,
                  int threads) {
  const bool on_cpu = device.backend() == Backend::cpu;
  const auto bytes = [&](const Piece& piece) -> std::int64_t {
    return sizeof(double) * (piece.doubles() + job.parameters.size()) +
           sizeof(Offsets) * (piece.size + 1);
  };
  Schedule plan;
  plan.workers = backend::driver_of(device).portable_workers(threads);
  const std::int64_t limit = backend::driver_of(device).most_bytes(device);
  const std::int64_t wanted = std::min(limit / plan.workers, gpu_piece_bytes);

  Sizer sizer(job, rows);
  for (std::int64_t row = 0; row < rows.size();) {
    Piece piece{.first = row, .out = out};
    add(piece, sizer);
    if (bytes(piece) > limit) {
      throw DeviceUnavailable(
          fmt::format("{}: series {} needs {} bytes but {} allows {}; {}", job.operation, row,
                      bytes(piece), device.id(), limit,
                      on_cpu ? "use a shorter series" : "raise the memory budget or use cpu"));
    }
    for (Piece grown = piece; row + piece.size < rows.size(); piece = grown) {
      add(grown, sizer);
      // Series that run side by side may be long, as passes then divide them.
      const bool takes_turns = launch_work(device, grown.size) < launch_work(device, 1);
      const bool is_long =
          on_cpu ? grown.nanoseconds > cpu_piece_nanoseconds
                 : takes_turns && grown.nanoseconds > grown.size * launch_work(device, grown.size);
      if (bytes(grown) > wanted || is_long) break;
    }
    plan.workers = std::min(plan.workers, limit / bytes(piece));
    plan.pieces.push_back(piece);
    row += piece.size;
    out += piece.totals.out;
  }
  plan.workers = std::min(plan.workers, std::ssize(plan.pieces));
  return plan;
}

void check_lengths(const Job& job, const BatchView& rows) {
  if (rows.longest() <= longest_series) return;
  throw InvalidArgument(fmt::format("{}: a series has {} points; use at most {}", job.operation,
                                    rows.longest(), longest_series));
}

void check_room(const Job& job, double values) {
  runtime::require_host_memory(job.operation, values * sizeof(double), "ask for less at once");
}

}  // namespace

void PackedPiece::pack(const Job& job, const BatchView& rows, const Piece& piece) {
  Sizer sizer(job, rows);
  offsets.assign(1, {0, piece.totals.values, piece.totals.values + piece.totals.out});
  const double* first = detail::float64_in_place(rows[piece.first]);
  for (std::int64_t row = piece.first; row < piece.first + piece.size; ++row) {
    if (first && detail::float64_in_place(rows[row]) != first + offsets.back().values)
      first = nullptr;
    offsets.push_back(offsets.back() + sizer(row));
  }
  if (first == nullptr) {
    copy_.resize(piece.totals.values);
    for (std::int64_t k = 0; k < piece.size; ++k) {
      detail::copy_as_float64(rows[piece.first + k], copy_.data() + offsets[k].values);
    }
  }
  values = {first ? first : copy_.data(), static_cast<std::size_t>(piece.totals.values)};
}

const Piece* PieceQueue::next() {
  if (current_ != nullptr) monitor_.advance(current_->nanoseconds);
  const std::size_t place = taken_++;
  return current_ = place < pieces_.size() ? &pieces_[place] : nullptr;
}

std::vector<Pass> PieceQueue::passes(const Device& device) const {
  const std::int64_t longest =
      rows.slice(current_->first, current_->first + current_->size).longest();
  const double work = launch_work(device, 1);
  return job.passes && job.needs(longest).nanoseconds > work ? job.passes(longest, work)
                                                             : std::vector{only_pass};
}

void run_into(std::span<double> out, const Job& job, const BatchView& rows,
              const Execution& execution) {
  check_lengths(job, rows);
  Piece whole;
  for (Sizer sizer(job, rows); whole.size < rows.size();) add(whole, sizer);
  if (std::ssize(out) != whole.totals.out) {
    throw InvalidArgument(fmt::format("{}: the output holds {} values; give one of {}",
                                      job.operation, out.size(), whole.totals.out));
  }
  backend::require_single_device(job.operation, execution.device);
  backend::run_on_chosen(execution, estimate(whole, execution), [&](const Execution& placed) {
    const Device& device = placed.device;
    runtime::Monitor monitor(job.operation, placed, whole.nanoseconds);
    monitor.poll();
    runtime::run_in_arena(device, placed.threads, [&] {
      const Schedule plan = schedule(out.data(), job, rows, device, runtime::thread_count());
      std::atomic<std::size_t> taken = 0;
      runtime::for_each_piece(plan.workers, 1, [&](std::int64_t, std::int64_t) {
        PieceQueue pieces(job, rows, plan.pieces, taken, monitor);
        backend::driver_of(device).run_portable(device, pieces);
      });
    });
    monitor.finish();
  });
}

Batch run(const Job& job, const BatchView& rows, const Execution& execution) {
  check_lengths(job, rows);
  Batch result;
  Sizer sizer(job, rows);
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    result.starts.push_back(result.starts.back() + sizer(row).out);
  }
  check_room(job, static_cast<double>(result.starts.back()));
  result.values.resize(result.starts.back());
  run_into(result.values, job, rows, execution);
  return result;
}

Matrix run(const Job& job, const BatchView& rows, std::int64_t columns,
           const Execution& execution) {
  check_room(job, static_cast<double>(rows.size()) * static_cast<double>(columns));
  Matrix result{rows.size(), columns, std::vector<double>(rows.size() * columns)};
  run_into(result.values, job, rows, execution);
  return result;
}

}  // namespace kalta::kernels
