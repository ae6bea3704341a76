#include "detect/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "detect/robust.hpp"
#include "runtime/parallel.hpp"

namespace kalta::detect {
namespace {

constexpr std::int64_t samples_a_piece = 1 << 16;

std::vector<double> block_medians(std::span<const double> values, std::int64_t block) {
  std::vector<double> medians(std::max<std::int64_t>(std::ssize(values) / block, 1));
  runtime::for_each_piece(
      std::ssize(medians), 1 + samples_a_piece / block, [&](std::int64_t begin, std::int64_t end) {
        std::vector<double> readings;
        for (std::int64_t i = begin; i < end; ++i) {
          readings.clear();
          const auto part = values.subspan(i * block).first(std::min(block, std::ssize(values)));
          std::ranges::copy_if(part, std::back_inserter(readings),
                               [](double x) { return !std::isnan(x); });
          medians[i] = median_in_place(readings);
        }
      });
  return medians;
}

// Medians jump between the values that a coarse sensor can give. Adding the mean of what is near
// them smooths that out. Returns the standard deviation within the blocks.
double refine_medians(std::span<const double> values, std::int64_t block,
                      std::vector<double>& medians) {
  std::vector<float> offsets(std::min<std::size_t>(values.size(), medians.size() * block));
  for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = values[i] - medians[i / block];
  const double deviation = std::fmax(Sample(offsets).deviation(0.98), 0);
  for (std::size_t i = 0; i < medians.size(); ++i) {
    double sum = 0;
    double count = 0;
    for (std::size_t k = i * block; k < std::min<std::size_t>((i + 1) * block, offsets.size());
         ++k) {
      if (std::isnan(offsets[k])) continue;
      sum += std::clamp<double>(offsets[k], -2 * deviation, 2 * deviation);
      ++count;
    }
    medians[i] += sum / count;
  }
  return deviation;
}

}  // namespace

Blocks::Blocks(std::span<const double> values, std::int64_t samples_in_each)
    : length(samples_in_each) {
  std::vector<double> all = block_medians(values, length);
  swing = refine_medians(values, length, all);
  for (std::int64_t i = 0; i < std::ssize(all); ++i) {
    if (std::isnan(all[i])) continue;
    places.push_back(i);
    middles.push_back(all[i]);
  }
  std::vector<double> differences;
  for_some(std::ssize(values) - 1, 8192,
           [&](std::int64_t i) { differences.push_back(values[i + 1] - values[i]); });
  jitter = std::fmax(Sample(differences).deviation(0.98), 0) / std::numbers::sqrt2;
}

// Siegel's repeated median, which holds until half of the blocks are faulty.
double Blocks::line_at(std::int64_t i) const {
  const std::int64_t first = std::max<std::int64_t>(std::min(i - in_line / 2, size() - in_line), 0);
  const std::int64_t end = std::min(first + in_line, size());
  std::vector<double> outer;
  std::vector<double> inner;
  for (std::int64_t j = first; j < end && 2 * (end - first) > in_line; ++j) {
    inner.clear();
    for (std::int64_t k = first; k < end; ++k) {
      if (k != j) inner.push_back(slope(j, k));
    }
    outer.push_back(median_in_place(inner));
  }
  const double tilt = outer.empty() ? 0 : median_in_place(outer);
  inner.clear();
  for (std::int64_t j = first; j < end; ++j) inner.push_back(middles[j] - tilt * apart(i, j));
  return median_in_place(inner);
}

std::vector<double> Blocks::changes() const {
  std::vector<double> found(size(), NAN);
  std::vector<double> slopes;
  for (std::int64_t i = 1; i + 1 < size(); ++i) {
    slopes.clear();
    for (auto j = std::max<std::int64_t>(i - in_line, 1); j < std::min(i + in_line, size() - 1);
         ++j)
      slopes.push_back(slope(j - 1, j + 1));
    found[i] = rise(i - 1, i + 1, median_in_place(slopes));
  }
  return found;
}

// Rounded readings give equal middles, though their mean is uncertain.
double Blocks::usual_change(const std::vector<double>& changes) const {
  // Among few changes, those at the steps must not count.
  return std::fmax(Sample(changes).deviation(size() < 60 ? 0.5 : 0.8),
                   jitter * std::sqrt(2.0 / length)) +
         1e-6;
}

}  // namespace kalta::detect
