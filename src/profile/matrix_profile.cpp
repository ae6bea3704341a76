#include "kalta/matrix_profile.hpp"

#include <fmt/core.h>

#include <atomic>
#include <exception>
#include <utility>

#include "backend/cpu/arena.hpp"
#include "backend/cpu/parallel.hpp"
#include "kalta/error.hpp"
#include "kalta/join.hpp"
#include "profile/crew.hpp"
#include "profile/engine.hpp"

namespace kalta {
namespace {

template <class Work>
void name_series_in_errors(std::size_t position, Work work) {
  try {
    work();
  } catch (const DeviceUnavailable&) {
    throw;
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("{} (series {}, counting from 0)", error.what(), position));
  }
}

/// One job among several, whose progress goes to the monitor of them all.
MatrixProfile compute_part(const profile::Request& request, Execution execution,
                           detail::Monitor& monitor) {
  execution.on_progress = [&, done = 0.0](const Progress& progress) mutable {
    monitor.advance(request.cells() * (progress.fraction - std::exchange(done, progress.fraction)));
  };
  return profile::compute(request, execution).profile;
}

}  // namespace

MatrixProfile matrix_profile(SeriesView a, std::int64_t window, const MatrixProfileOptions& options,
                             const Execution& execution) {
  return profile::compute({{a}, window, options}, execution).profile;
}

MatrixProfile matrix_profile(SeriesView a, std::int64_t window, SeriesView b,
                             const MatrixProfileOptions& options, const Execution& execution) {
  return profile::compute({{a, b}, window, options}, execution).profile;
}

MutualProfiles mutual_profiles(SeriesView a, std::int64_t window, SeriesView b, std::int64_t offset,
                               const MatrixProfileOptions& options, const Execution& execution) {
  profile::Outcome outcome = profile::compute({{a, b}, window, options, offset}, execution);
  return {std::move(outcome.profile), std::move(outcome.second)};
}

std::vector<MatrixProfile> matrix_profiles(std::span<const SeriesView> series, std::int64_t window,
                                           const MatrixProfileOptions& options,
                                           const Execution& execution) {
  if (options.time_budget || !options.checkpoint.empty()) {
    throw InvalidArgument(
        "matrix_profiles: a time budget or a checkpoint belongs to one series; call matrix_profile "
        "for each");
  }
  std::vector<profile::Request> requests;
  double cells = 0;
  for (const SeriesView& one : series) {
    requests.push_back({{one}, window, options});
    name_series_in_errors(requests.size() - 1, [&] { requests.back().validate(); });
    cells += requests.back().cells();
  }

  detail::Monitor monitor("matrix_profiles", execution, cells);
  std::vector<MatrixProfile> profiles(series.size());
  const auto compute = [&](std::size_t s, const Execution& part) {
    name_series_in_errors(s, [&] { profiles[s] = compute_part(requests[s], part, monitor); });
  };
  std::atomic<bool> has_failed = false;
  std::exception_ptr error;
  cpu::run_in_arena(execution.device, execution.threads, [&] {
    std::vector<std::pair<std::size_t, Device>> short_ones;
    for (std::size_t s = 0; s < requests.size(); ++s) {
      const Device device = profile::device_for(requests[s].cells(), execution.device);
      const bool is_cpu = device.backend() == Backend::cpu && device.members().size() == 1;
      if (is_cpu && requests[s].cells() < cells / (2 * cpu::thread_count())) {
        short_ones.emplace_back(s, device);
      } else {
        compute(s, execution);
      }
    }
    cpu::for_each_piece(std::ssize(short_ones), 1, [&](std::int64_t at, std::int64_t) {
      try {
        compute(short_ones[at].first, {short_ones[at].second, 1, {}, {}, execution.stop});
      } catch (...) {
        // The others then stop with Cancelled, which must not hide the cause.
        if (!has_failed.exchange(true)) error = std::current_exception();
        monitor.abandon();
      }
    });
  });
  if (error) std::rethrow_exception(error);
  monitor.finish();
  return profiles;
}

}  // namespace kalta
