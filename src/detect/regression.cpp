#include "detect/regression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/numbers.hpp"
#include "detect/robust.hpp"

namespace kalta::detect {
namespace {

using Column = std::vector<float>;

constexpr std::size_t most_terms = 4;
constexpr double least_gain = 0.2;

double dot(const Column& a, const Column& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void subtract(Column& from, double weight, const Column& other) {
  for (std::size_t i = 0; i < from.size(); ++i) from[i] -= weight * other[i];
}

/// Least squares on the rows that are marked with 1, by Gram and Schmidt's method.
class Fit {
 public:
  Fit(const Column& target, Column kept) : kept_(std::move(kept)), rest_(centred(target)) {}

  /// The share of what is left that this column would explain.
  [[nodiscard]] double gain(const Column& column) const {
    Column own = centred(column);
    const double whole = dot(own, own);
    for (const Column& axis : axes_) subtract(own, dot(own, axis) / dot(axis, axis), axis);
    const double size = dot(own, own);
    return size > 1e-6 * whole ? square(dot(own, rest_)) / (size * dot(rest_, rest_)) : 0;
  }

  void add(const Column& column) {
    Column own = centred(column);
    std::vector<double> mixture(axes_.size() + 1);
    mixture.back() = 1;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const double part = dot(own, axes_[i]) / dot(axes_[i], axes_[i]);
      subtract(own, part, axes_[i]);
      for (std::size_t k = 0; k <= i; ++k) mixture[k] -= part * mixtures_[i][k];
    }
    const double weight = dot(own, rest_) / dot(own, own);
    subtract(rest_, weight, own);
    weights_.push_back(0);
    for (std::size_t k = 0; k < weights_.size(); ++k) weights_[k] += weight * mixture[k];
    axes_.push_back(std::move(own));
    mixtures_.push_back(std::move(mixture));
  }

  /// Those of the columns that were added.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

 private:
  [[nodiscard]] Column centred(Column column) const {
    const double mean = dot(column, kept_) / dot(kept_, kept_);
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = (column[i] - mean) * kept_[i];
    return column;
  }

  Column kept_;
  Column rest_;
  std::vector<Column> axes_;
  /// Each axis as a sum of the columns.
  std::vector<std::vector<double>> mixtures_;
  std::vector<double> weights_;
};

// Sets the deviation, and marks the rows within three of it.
Column rows_that_fit(std::span<const Column> columns, std::size_t target, Regression& regression) {
  Column rest = columns[target];
  for (const auto [column, weight] : regression.terms) subtract(rest, weight, columns[column]);
  Sample sample(rest);
  const double centre = sample.median();
  regression.deviation = sample.deviation();
  const double cutoff = 3 * std::max(sample.deviation(0.5), regression.deviation / 4);
  for (float& row : rest) row = std::abs(row - centre) <= cutoff ? 1 : 0;
  return rest;
}

}  // namespace

Regression regress(std::span<const Column> columns, std::size_t target,
                   std::span<const std::size_t> candidates, std::size_t favourite) {
  Regression regression;
  Column kept(columns[target].size(), 1);
  const auto refit = [&] {
    Fit fit(columns[target], kept);
    for (const Regression::Term& term : regression.terms) fit.add(columns[term.column]);
    for (std::size_t i = 0; i < regression.terms.size(); ++i)
      regression.terms[i].weight = fit.weights()[i];
    return fit;
  };
  Fit fit = refit();
  while (regression.terms.size() < most_terms) {
    std::size_t best = target;
    double greatest = least_gain;
    for (const std::size_t candidate : candidates) {
      const double own = candidate == target
                             ? 0
                             : fit.gain(columns[candidate]) * (candidate == favourite ? 1.2 : 1);
      if (own > greatest) std::tie(best, greatest) = std::pair(candidate, own);
    }
    if (best == target) break;
    regression.terms.push_back({best, 0});
    for (int round = 0; round < 3; ++round) {
      fit = refit();
      kept = rows_that_fit(columns, target, regression);
    }
  }
  return regression;
}

}  // namespace kalta::detect
