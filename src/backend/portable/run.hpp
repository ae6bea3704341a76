#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "backend/portable/entry_points.hpp"
#include "kalta/batch.hpp"
#include "kalta/execution.hpp"

namespace kalta::kernels {

/// What a kernel needs for one series.
struct Needs {
  std::int64_t outputs = 0;
  std::int64_t scratch = 0;
  /// Roughly, on one core. It guides automatic choice, sharing out and progress.
  double nanoseconds = 0;
};

struct Job {
  /// The name that messages give.
  std::string_view operation;
  KernelId kernel;
  std::span<const double> parameters;
  /// For a series of this length. Several threads may call it at once.
  std::function<Needs(std::int64_t length)> needs;
  /// For a kernel that can run in passes: those of about so many nanoseconds, for such a series.
  std::function<std::vector<Pass>(std::int64_t length, double nanoseconds)> passes;
};

/// Kernels index with 32 bits where that is faster, and a Fourier transform may be padded.
constexpr std::int64_t longest_series = std::int64_t{1} << 28;

/// Runs a kernel on each series, in pieces that fit the memory budget, and writes the outputs end
/// to end. Throws DeviceUnavailable for a list of devices, or if one series does not fit.
void run_into(std::span<double> out, const Job& job, const BatchView& rows,
              const Execution& execution);

Batch run(const Job& job, const BatchView& rows, const Execution& execution);

/// For a job that gives `columns` outputs whatever the length.
Matrix run(const Job& job, const BatchView& rows, std::int64_t columns, const Execution& execution);

}  // namespace kalta::kernels
