#include "detect/curve.hpp"

#include <algorithm>
#include <cmath>

#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

/// The sum of some readings and their number.
struct Sum {
  float total = 0;
  float count = 0;

  friend Sum operator+(Sum a, Sum b) { return {a.total + b.total, a.count + b.count}; }
  [[nodiscard]] float value() const { return total / count; }
};

/// The lowest and the highest of some readings, and their number.
struct Range {
  float low = HUGE_VALF;
  float high = -HUGE_VALF;
  float count = 0;

  friend Range operator+(Range a, Range b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high), a.count + b.count};
  }
  [[nodiscard]] float value() const { return high - low; }
};

template <class Cell>
std::vector<float> windows_of(const std::vector<Cell>& cells) {
  std::vector<float> values(std::max<std::size_t>(cells.size(), 3) - 3);
  std::vector<float> counts(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Cell window = (cells[i] + cells[i + 1]) + (cells[i + 2] + cells[i + 3]);
    values[i] = window.value();
    counts[i] = window.count > 0 ? window.count : NAN;
  }
  const double fewest = 0.75 * Sample(counts, 1024).median();
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = counts[i] >= fewest ? values[i] : NAN;
  return values;
}

// The cells of each scale are made from pairs of those before.
template <class MakeCell>
std::vector<std::vector<float>> pyramid(std::span<const float> samples,
                                        std::span<const Scale> scales, MakeCell make_cell) {
  using Cell = decltype(make_cell(0.0F));
  const auto cell_of = [&](float sample) {
    return std::isnan(sample) ? Cell() : make_cell(sample);
  };
  std::vector<Cell> cells(samples.size() / 2);
  for (std::size_t i = 0; i < cells.size(); ++i)
    cells[i] = cell_of(samples[2 * i]) + cell_of(samples[2 * i + 1]);
  std::vector<std::vector<float>> windows;
  std::int64_t width = 2;
  for (const Scale scale : scales) {
    for (; width < scale.cell(); width *= 2) {
      for (std::size_t i = 0; i < cells.size() / 2; ++i) cells[i] = cells[2 * i] + cells[2 * i + 1];
      cells.resize(cells.size() / 2);
    }
    windows.push_back(windows_of(cells));
  }
  return windows;
}

}  // namespace

void add_curves(std::vector<Curve>& all, std::vector<Curve> curves, const Curve& style) {
  for (Curve& curve : curves) {
    Curve& added = all.emplace_back(style);
    added.scale = curve.scale;
    added.values = std::move(curve.values);
  }
}

std::vector<std::vector<float>> by_window(std::span<const float> samples, Pool pool,
                                          std::span<const Scale> scales) {
  if (pool == Pool::range) return pyramid(samples, scales, [](float x) { return Range{x, x, 1}; });
  if (pool == Pool::mean) return pyramid(samples, scales, [](float x) { return Sum{x, 1}; });
  auto windows = pyramid(samples, scales, [](float x) { return Sum{x * x, 1}; });
  for (std::vector<float>& values : windows) {
    for (float& value : values) value = std::sqrt(value);
  }
  return windows;
}

std::vector<float> centred(std::span<const float> windows, std::int64_t cells) {
  std::vector<float> values(cells, NAN);
  for (std::int64_t i = 3; i < std::min(cells, std::ssize(windows)); ++i)
    values[i] = (windows[i - 3] + windows[i - 2] + windows[i - 1] + windows[i]) / 4;
  return values;
}

std::vector<Curve> pooled(std::span<const float> samples, Pool pool,
                          std::span<const Scale> scales) {
  const std::vector<std::vector<float>> windows = by_window(samples, pool, scales);
  std::vector<Curve> curves;
  for (std::size_t i = 0; i < scales.size(); ++i)
    curves.push_back({scales[i], centred(windows[i], scales[i].cells(std::ssize(samples)))});
  return curves;
}

}  // namespace kalta::detect
