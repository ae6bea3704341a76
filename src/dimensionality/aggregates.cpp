#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"
#include "kalta/dimensionality.hpp"
#include "kalta/error.hpp"
#include "runtime/each_series.hpp"

namespace kalta::dimensionality {
namespace {

void check_segments(std::string_view operation, const BatchView& rows, std::int64_t segments) {
  if (segments < 1) {
    throw InvalidArgument(fmt::format("{}: segments is {}; use at least 1", operation, segments));
  }
  if (rows.size() > 0 && segments > rows.shortest()) {
    throw InvalidArgument(
        fmt::format("{0}: segments is {1} but a series has {2} points; use at most {2}", operation,
                    segments, rows.shortest()));
  }
}

/// Cuts each point into `segments` shares, so that each segment takes a whole number of them.
std::vector<double> segment_means(std::span<const double> values, std::int64_t segments) {
  const std::int64_t size = std::ssize(values);
  std::vector<double> means(segments);
  std::int64_t point = 0;
  std::int64_t shares_left = segments;
  for (double& mean : means) {
    const double origin = values[point];
    double sum = 0;
    for (std::int64_t wanted = size; wanted > 0;) {
      const std::int64_t taken = std::min(wanted, shares_left);
      sum += static_cast<double>(taken) * (values[point] - origin);
      wanted -= taken;
      shares_left -= taken;
      if (shares_left == 0) {
        ++point;
        shares_left = segments;
      }
    }
    mean = std::isfinite(sum) ? origin + sum / static_cast<double>(size) : NAN;
  }
  return means;
}

Word word_of(std::vector<double> values, std::int64_t alphabet_size,
             std::optional<std::int64_t> segments) {
  Word word(segments.value_or(std::ssize(values)), -1);
  if (!detail::all_finite(values)) return word;
  detail::standardize(values);
  if (segments) values = segment_means(values, *segments);
  // A value that equals the mean but for rounding is on the middle breakpoint.
  constexpr double rounding = 1e-14;
  std::ranges::transform(values, word.begin(), [&](double z) {
    const double share_below =
        std::abs(z) < rounding ? 0.5 : std::erfc(-z / std::numbers::sqrt2) / 2;
    return std::min(static_cast<std::int64_t>(share_below * static_cast<double>(alphabet_size)),
                    alphabet_size - 1);
  });
  return word;
}

}  // namespace

Matrix paa(const BatchView& rows, std::int64_t segments, const Execution& execution) {
  check_segments("paa", rows, segments);
  Matrix means{rows.size(), segments, std::vector<double>(rows.size() * segments)};
  runtime::for_each_series("paa", rows, execution, [&](std::int64_t row, runtime::Monitor&) {
    std::ranges::copy(segment_means(rows[row].to_float64(), segments),
                      means.values.begin() + row * segments);
  });
  return means;
}

std::vector<Word> sax(const BatchView& rows, std::int64_t alphabet_size,
                      std::optional<std::int64_t> segments, const Execution& execution) {
  constexpr std::int64_t largest_alphabet = std::int64_t{1} << 31;
  if (alphabet_size < 1 || alphabet_size > largest_alphabet) {
    throw InvalidArgument(fmt::format("sax: alphabet_size is {}; use one from 1 to {}",
                                      alphabet_size, largest_alphabet));
  }
  if (segments) check_segments("sax", rows, *segments);
  std::vector<Word> words(rows.size());
  runtime::for_each_series("sax", rows, execution, [&](std::int64_t row, runtime::Monitor&) {
    words[row] = word_of(rows[row].to_float64(), alphabet_size, segments);
  });
  return words;
}

}  // namespace kalta::dimensionality
