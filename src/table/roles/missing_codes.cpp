#include "table/roles/missing_codes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/samples.hpp"
#include "table/roles/column_names.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

// Runs of nines, the ends of integer types, and the fill values of instruments and archives.
bool is_conventional_code(double value) {
  constexpr std::array either_sign{
      99.0,       99.9,        99.99,    999.0,   999.9,   999.99,       999.999,  9999.0,
      9999.9,     9999.99,     9999.999, 99999.0, 99999.9, 999999.0,     999999.9, 9999999.0,
      99999999.0, 999999999.0, 7999.0,   6999.0,  32767.0, 2147483647.0, 1e20,     1e30};
  constexpr std::array negative{-9.99, -127.0, -200.0, -999.25, -8888.0, -32768.0, -2147483648.0};
  const double size = std::abs(value);
  return std::ranges::count(either_sign, size) > 0 || std::ranges::count(negative, value) > 0 ||
         value == 65535 || (size >= 9.9e36 && size <= 3.41e38);
}

struct Range {
  double low = NAN;
  double high = NAN;

  // The nearer a code is to the sizes that readings have, the more room it needs.
  [[nodiscard]] bool is_far_from(double code) const {
    if (std::isnan(low)) return std::abs(code) >= 999;
    if (code < 0 && low >= 0) return true;
    const double edge = code < low ? low : high;
    const double gap = code < low ? low - code : code - high;
    return gap >= (std::abs(code) < 200 ? 2 : 1) * (high - low) &&
           gap >= std::max(std::abs(code), std::abs(edge)) / 2;
  }
};

// A real spike must not hide a code, so the outermost values do not count.
Range range_of_others(const SeriesView& values) {
  std::vector<double> sample = sample_of(values, 2048);
  const auto count = std::ssize(sample);
  std::erase_if(sample, is_conventional_code);
  // A sensor that mostly fails may have no reading in the sample.
  if (sample.empty() && count < values.size()) {
    detail::for_each_sample(values, [&](std::int64_t, auto value) {
      if (sample.size() < 2048 && std::isfinite(value) && !is_conventional_code(value))
        sample.push_back(value);
    });
  }
  if (sample.empty()) return {};
  std::ranges::sort(sample);
  const std::size_t outer = sample.size() / 50;
  return {sample[outer], sample[sample.size() - 1 - outer]};
}

/// How often each code occurs far from the column's other values.
std::map<double, std::int64_t> far_codes(const RawColumn& column) {
  const Range range = range_of_others(*column.values);
  std::map<double, std::int64_t> codes;
  std::vector<double> outliers;
  detail::for_each_sample(*column.values, [&](std::int64_t, auto sample) {
    const auto value = static_cast<double>(sample);
    if ((value >= range.low && value <= range.high) || !std::isfinite(value)) return;
    if (is_conventional_code(value)) {
      ++codes[value];
    } else {
      outliers.push_back(value);
    }
  });
  const bool is_percentage = names_percentage(column.name + ' ' + column.unit);
  std::erase_if(codes, [&](const std::pair<const double, std::int64_t>& entry) {
    const double code = entry.first;
    // Readings that come close to it show that it is one of them.
    const auto close = std::ranges::count_if(
        outliers, [&](double value) { return std::abs(value - code) < std::abs(code) / 10; });
    return !range.is_far_from(code) || 10 * close > entry.second ||
           (is_percentage && code > 0 && code < 100);
  });
  return codes;
}

}  // namespace

bool may_hold_codes(const Summary& summary) {
  return summary.least <= -9.99 || summary.greatest >= 99;
}

std::vector<std::vector<double>> find_missing_codes(std::span<const RawColumn* const> columns) {
  std::vector<std::map<double, std::int64_t>> found;
  std::map<double, std::int64_t> totals;
  for (const RawColumn* column : columns) {
    found.push_back(column != nullptr ? far_codes(*column) : std::map<double, std::int64_t>());
    for (const auto& [code, count] : found.back()) totals[code] += count;
  }
  std::vector<std::vector<double>> codes(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const auto& [code, count] : found[i]) {
      if (totals[code] > 1) codes[i].push_back(code);
    }
  }
  return codes;
}

bool blank_codes(RawColumn& column, std::span<const double> codes) {
  if (codes.empty()) return false;
  const bool is_float32 = column.values->dtype() == DType::float32;
  std::vector<double> values = column.values->to_float64();
  bool has_any = false;
  for (const double code : codes) {
    const double stored = is_float32 && std::abs(code) < 3.4e38 ? static_cast<float>(code) : code;
    const auto first = std::ranges::find(values, stored);
    if (first == values.end()) continue;
    column.notes.push_back(fmt::format(
        "Took {} as the code for a missing value in {}, first row {}; --missing changes that.",
        code, counted(std::count(first, values.end(), stored), "row"), first - values.begin()));
    std::replace(first, values.end(), stored, double{NAN});
    has_any = true;
  }
  if (has_any) column.own(std::move(values));
  return has_any;
}

}  // namespace kalta::tables
