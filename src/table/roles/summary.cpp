#include "table/roles/summary.hpp"

#include <algorithm>
#include <utility>

#include "core/samples.hpp"

namespace kalta::tables {

Summary::Summary(const SeriesView& series, std::span<const std::int64_t> id_of_row,
                 std::size_t ids) {
  // The members of a local copy can stay in registers.
  Summary own;
  std::vector<double> last_of_id(std::max<std::size_t>(ids, 1), NAN);
  detail::for_each_sample(series, [&](std::int64_t row, auto sample) {
    const auto value = static_cast<double>(sample);
    if (!std::isfinite(value)) return;
    ++own.values;
    own.last_row = row;
    own.least = std::min(own.least, value);
    own.greatest = std::max(own.greatest, value);
    own.is_whole = own.is_whole && value == std::trunc(value);
    double& last = last_of_id[id_of_row.empty() ? 0 : id_of_row[row]];
    const double step = value - std::exchange(last, value);
    if (std::isnan(step)) return;
    ++own.steps;
    own.rises += step > 0 ? 1 : 0;
    own.falls += step < 0 ? 1 : 0;
    own.rises_by_one += step == 1 ? 1 : 0;
    own.least_step = std::min(own.least_step, step);
    own.greatest_step = std::max(own.greatest_step, step);
  });
  *this = own;
}

double value_at(const SeriesView& series, std::int64_t row) {
  double value = 0;
  const auto* place = static_cast<const std::byte*>(series.data()) + row * series.byte_stride();
  detail::for_each_sample(SeriesView(place, series.dtype(), 1, 0),
                          [&](std::int64_t, auto sample) { value = static_cast<double>(sample); });
  return value;
}

std::vector<double> sample_of(const SeriesView& series, std::int64_t count) {
  std::vector<double> sample;
  count = std::min(count, series.size());
  for (std::int64_t i = 0; i < count; ++i) {
    // Uneven strides keep clear of any period of the rows.
    const double within = std::fmod(i * 0.618033988749895, 1);
    const auto row = count == series.size()
                         ? i
                         : static_cast<std::int64_t>((i + within) * series.size() / count);
    if (const double value = value_at(series, std::min(row, series.size() - 1));
        std::isfinite(value))
      sample.push_back(value);
  }
  return sample;
}

}  // namespace kalta::tables
