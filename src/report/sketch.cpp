#include "report/sketch.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>

namespace kalta::report {
namespace {

constexpr std::int64_t points_in_shape = 400;

/// Writes values as their difference from a base, so that few digits show a small signal on a large
/// offset.
class Pen {
 public:
  Pen(Extremes range, Digits digits)
      : digits_(digits),
        base_(digits == Digits::few && range.high - range.low < std::abs(range.low) / 100
                  ? range.low
                  : 0) {}

  [[nodiscard]] double base() const { return base_; }

  [[nodiscard]] Json operator()(double value) const {
    if (digits_ == Digits::all || !std::isfinite(value)) return value;
    std::array<char, 32> text{};
    const char* end =
        std::to_chars(text.begin(), text.end(), value - base_, std::chars_format::scientific, 5)
            .ptr;
    std::from_chars(text.data(), end, value);
    return value;
  }

 private:
  Digits digits_;
  double base_;
};

Json even_line(std::span<const double> values, double from, double step, const Pen& pen) {
  Json line = Json::array();
  for (const double value : values) line.push_back(pen(value));
  return {{"base", pen.base()}, {"from", from}, {"step", step}, {"values", std::move(line)}};
}

bool is_even(std::span<const double> x) {
  const double step = (x.back() - x.front()) / std::max<double>(x.size() - 1, 1);
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!(std::abs(x.front() + step * i - x[i]) < 1e-6 * step)) return false;
  }
  return true;
}

// It breaks where time has a hole.
Json uneven_line(const Layout& layout, const Trace& trace, const Passage& rows, const Pen& pen) {
  const std::vector<double>& x = layout.x(rows.series);
  const std::vector<std::int64_t>& holes = layout.series()[rows.series].holes;
  Json places = Json::array();
  Json values = Json::array();
  for (std::int64_t i = rows.position; i < rows.position + rows.length; ++i) {
    if (i > rows.position && std::ranges::binary_search(holes, i)) {
      places.push_back((x[i - 1] + x[i]) / 2);
      values.push_back(nullptr);
    }
    places.push_back(x[i]);
    values.push_back(pen(trace.values()[i]));
  }
  return {{"base", pen.base()}, {"x", std::move(places)}, {"values", std::move(values)}};
}

/// `first_from` gives the first position at or after an x, and `end` is that after the span.
Json band(const Trace& trace, Span span, std::int64_t cells, std::int64_t end, const Pen& pen,
          const std::function<std::int64_t(double)>& first_from) {
  const double step = (span[1] - span[0]) / static_cast<double>(cells);
  Json lows = Json::array();
  Json highs = Json::array();
  for (std::int64_t cell = 1, begin = first_from(span[0]); cell <= cells; ++cell) {
    const std::int64_t next = cell < cells ? first_from(span[0] + step * cell) : end;
    const Extremes range = trace.extremes(std::exchange(begin, next), next);
    lows.push_back(pen(range.low));
    highs.push_back(pen(range.high));
  }
  return {{"base", pen.base()},
          {"from", span[0]},
          {"step", step},
          {"low", std::move(lows)},
          {"high", std::move(highs)}};
}

std::vector<double> means_of_parts(std::span<const double> values, std::size_t part) {
  std::vector<double> means;
  for (std::size_t first = 0; first < values.size(); first += part) {
    const auto some = values.subspan(first, std::min(part, values.size() - first));
    double& mean = means.emplace_back();
    for (const double value : some) mean += value / static_cast<double>(some.size());
  }
  return means;
}

std::pair<double, double> centre_and_spread(std::span<const double> values) {
  const auto count = static_cast<double>(
      std::ranges::count_if(values, [](double value) { return !std::isnan(value); }));
  double centre = 0;
  for (const double value : values) centre += std::isnan(value) ? 0 : value / count;
  double spread = 0;
  for (const double value : values)
    spread = std::isnan(value) ? spread : std::hypot(spread, value - centre);
  return {centre, spread};
}

}  // namespace

Json sketch_of(const Layout& layout, std::int64_t chart, Span span, std::int64_t most,
               Digits digits) {
  const Trace& trace = layout.trace(chart);
  const std::int64_t series = layout.chart(chart).series;
  const std::vector<double>& x = layout.x(series);
  const Passage inside = layout.between(series, span);
  const std::int64_t first = std::max<std::int64_t>(inside.position - 1, 0);
  const std::int64_t end = std::min(inside.position + inside.length + 1, trace.size());
  const Passage rows{series, first, end - first};
  const Pen pen(trace.extremes(first, end), digits);
  const auto own_x = std::span(x).subspan(first, rows.length);
  if (rows.length <= most && is_even(own_x)) {
    const double step = (own_x.back() - own_x.front()) / static_cast<double>(rows.length - 1);
    return even_line(trace.values().subspan(first, rows.length), own_x.front(), step, pen);
  }
  if (rows.length <= most / 2) return uneven_line(layout, trace, rows, pen);
  span = {std::max(span[0], x.front()), std::min(span[1], x.back())};
  return band(trace, span, most / 2, inside.position + inside.length, pen,
              [&](double from) { return std::ranges::lower_bound(x, from) - x.begin(); });
}

Json sketch_of(const Trace& trace, std::int64_t most) {
  const Pen pen(trace.extremes(0, trace.size()), Digits::few);
  if (trace.size() <= most) return even_line(trace.values(), 0, 1, pen);
  return band(trace, {0, static_cast<double>(trace.size() - 1)}, most / 2, trace.size(), pen,
              [](double from) { return std::llround(std::ceil(from)); });
}

Json shape_of(std::span<const double> values, std::span<const double> model, bool is_fitted) {
  const std::size_t step = (model.size() - 1) / points_in_shape + 1;
  std::vector<double> line = means_of_parts(values, step);
  if (is_fitted) {
    const auto [centre, spread] = centre_and_spread(line);
    const auto [model_centre, model_spread] = centre_and_spread(means_of_parts(model, step));
    for (double& value : line)
      value = model_centre + (spread > 0 ? (value - centre) / spread * model_spread : 0);
  }
  const Trace trace(std::move(line));
  return even_line(trace.values(), static_cast<double>(step - 1) / 2, static_cast<double>(step),
                   Pen(trace.extremes(0, trace.size()), Digits::few));
}

}  // namespace kalta::report
