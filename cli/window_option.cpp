#include "window_option.hpp"

#include <algorithm>

namespace kalta::cli {

void WindowOption::parse(const std::string& text, std::optional<std::int64_t>& samples,
                         std::optional<std::chrono::duration<double>>& duration) {
  if (text.find_first_not_of("-.0123456789") == std::string::npos)
    return Arguments::parse("--window", text, samples);
  try {
    duration = parse_duration(text);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(std::string("--window ") + error.what() + ", or a number of samples");
  }
}

std::int64_t WindowOption::rows_of(const std::string& text, const TimeOrder& order,
                                   const Timeline& times) {
  std::optional<std::int64_t> rows;
  std::optional<std::chrono::duration<double>> duration;
  parse(text, rows, duration);
  return duration ? order.rows_in(*duration, times) : rows.value_or(0);
}

std::vector<std::int64_t> WindowOption::range_in(const TimeOrder& order,
                                                 const Timeline& times) const {
  const std::string text = text_.value_or("");
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos) return {rows_in(order, times)};
  const std::size_t colon = std::min(text.find(':', dots), text.size());
  const std::int64_t from = rows_of(text.substr(0, dots), order, times);
  const std::int64_t to = rows_of(text.substr(dots + 2, colon - dots - 2), order, times);
  const std::int64_t step = colon < text.size() ? rows_of(text.substr(colon + 1), order, times) : 1;
  if (from < 1 || to < from || to > order.size || step < 1) {
    throw InvalidArgument("--window is '" + text + "'; use lengths that rise and fit in the " +
                          std::to_string(order.size) + " rows, such as 32..128:8");
  }
  std::vector<std::int64_t> windows{from};
  while (to - windows.back() >= step) windows.push_back(windows.back() + step);
  return windows;
}

}  // namespace kalta::cli
