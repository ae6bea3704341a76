#include "kalta/matrix_profile.hpp"

#include <fmt/core.h>

#include <utility>

#include "join/nearest_reduction.hpp"
#include "kalta/error.hpp"
#include "kalta/join.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"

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

}  // namespace

MatrixProfile matrix_profile(SeriesView a, std::int64_t window, const MatrixProfileOptions& options,
                             const Execution& execution) {
  return join::find_nearest({{a}, window, options}, execution).profile;
}

MatrixProfile matrix_profile(SeriesView a, std::int64_t window, SeriesView b,
                             const MatrixProfileOptions& options, const Execution& execution) {
  return join::find_nearest({{a, b}, window, options}, execution).profile;
}

MutualProfiles mutual_profiles(SeriesView a, std::int64_t window, SeriesView b, std::int64_t offset,
                               const MatrixProfileOptions& options, const Execution& execution) {
  join::Outcome outcome = join::find_nearest({{a, b}, window, options, offset}, execution);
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
  std::vector<join::Request> requests;
  double cells = 0;
  for (const SeriesView& one : series) {
    requests.push_back({{one}, window, options});
    name_series_in_errors(requests.size() - 1, [&] { requests.back().validate(); });
    cells += requests.back().cells();
  }

  runtime::Monitor monitor("matrix_profiles", execution, cells);
  std::vector<MatrixProfile> profiles(series.size());
  const auto compute = [&](std::size_t s, const Execution& part) {
    name_series_in_errors(s, [&] {
      profiles[s] =
          join::find_nearest(requests[s], runtime::as_step(part, monitor, requests[s].cells()))
              .profile;
    });
  };
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    std::vector<std::pair<std::size_t, Device>> short_ones;
    for (std::size_t s = 0; s < requests.size(); ++s) {
      const Device device =
          backend::choose_device(execution.device, join::cost_of(requests[s].cells()));
      const bool is_cpu = device.backend() == Backend::cpu && device.members().size() == 1;
      if (is_cpu && requests[s].cells() < cells / (2 * runtime::thread_count())) {
        short_ones.emplace_back(s, device);
      } else {
        compute(s, execution);
      }
    }
    runtime::for_each_piece(std::ssize(short_ones), 1, [&](std::int64_t at, std::int64_t) {
      compute(short_ones[at].first, {short_ones[at].second, 1, execution.on_progress});
    });
  });
  monitor.finish();
  return profiles;
}

}  // namespace kalta
