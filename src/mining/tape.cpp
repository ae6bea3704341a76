#include "mining/tape.hpp"

#include <algorithm>
#include <cmath>

#include "backend/cpu/profile/direct.hpp"
#include "core/numbers.hpp"
#include "core/samples.hpp"
#include "kernels/profile/filter.h"

namespace kalta::mining {
namespace {

/// The future is unknown, so the scale is fixed. This one gives even the least norm a reciprocal.
constexpr double scale = 0x1p72;
constexpr double largest_value = 1e280;
/// What a distance may be off by. A neighbour is kept until another beats it by twice as much.
constexpr double accuracy = 1e-7;
constexpr double least_square = 0x1p-800;
constexpr double greatest_square = 0x1p900;

}  // namespace

void Tape::check_sizes(const Operation& operation, const SeriesView& values) {
  detail::for_each_sample(values, [&](std::int64_t i, auto sample) {
    const auto value = static_cast<double>(sample);
    if (std::isfinite(value) && std::fabs(value) > largest_value) {
      operation.refuse("value {} is {}; use values up to {} in size, or NaN for a gap", i, value,
                       largest_value);
    }
  });
}

double Tape::origin_of(const SeriesView& values) {
  if (values.dtype() != DType::int64 && values.dtype() != DType::uint64) return 0;
  const double first = slice(values, 0, 1).to_float64().front();
  return std::fabs(first) > 0x1p52 ? first : 0;
}

void Tape::convert(const SeriesView& values, double origin, std::vector<double>& out) {
  detail::for_each_sample(values, [&](std::int64_t, auto sample) {
    out.push_back(static_cast<double>(static_cast<long double>(sample) - origin));
  });
}

Tape::Tape(std::int64_t window, bool normalize, bool skip_constant)
    : metric_{static_cast<std::int32_t>(window), normalize ? 1 : 0, 0},
      skip_constant_(skip_constant),
      unit_(normalize ? std::sqrt(window) : 1 / scale),
      tolerance_(2 * accuracy / (normalize ? unit_ : 1)),
      value_(lead),
      mean_(lead),
      norm_(lead),
      grade_(lead, kernels::GRADE_GAP),
      p_(lead),
      q_(lead),
      fall_(lead),
      bias_(lead, infinity) {}

void Tape::append(std::span<const double> values) {
  for (const double value : values) {
    const bool is_finite = std::isfinite(value);
    finite_run_ = is_finite ? finite_run_ + 1 : 0;
    value_.push_back(is_finite ? value * scale : value_.back());
    if (std::ssize(value_) - metric_.window >= slots()) add_window();
  }
}

void Tape::forget(std::int64_t count) {
  for (auto* array : {&value_, &mean_, &norm_, &p_, &q_, &fall_, &bias_}) {
    array->erase(array->begin(), array->begin() + count);
  }
  grade_.erase(grade_.begin(), grade_.begin() + count);
}

void Tape::add_window() {
  const std::int64_t slot = slots();
  const auto add = [&](Sums& sums, double value) {
    sums.values += value - pivot_;
    sums.squares += (value - pivot_) * (value - pivot_);
    return sums;
  };
  if (before_pivot_.empty()) {
    pivot_ = value_.back();
    after_pivot_ = {};
    Sums sums;
    for (std::int64_t i = slot + metric_.window - 1; i >= slot; --i) {
      before_pivot_.push_back(add(sums, value_[i]));
    }
  }
  add(after_pivot_, value_.back());
  const long double total = before_pivot_.back().values + after_pivot_.values;
  const long double squares = before_pivot_.back().squares + after_pivot_.squares;
  const long double mean = total / metric_.window;
  before_pivot_.pop_back();
  mean_.push_back(static_cast<double>((pivot_ - value_[slot]) + mean));
  norm_.push_back(static_cast<double>(std::sqrt(squares - total * mean)));
  const bool is_constant = norm_.back() == 0;
  const bool is_left_out = finite_run_ < metric_.window || (skip_constant_ && is_constant);
  grade_.push_back(is_left_out                        ? kernels::GRADE_GAP
                   : metric_.normalize && is_constant ? kernels::GRADE_CONSTANT
                                                      : kernels::GRADE_FLOAT64);
  add_step(slot);
}

// A constant window has covariance 0 with every other, so walks pass through it.
void Tape::add_step(std::int64_t slot) {
  const kernels::Operand step = kernels::step_into(metric_, side(), slot);
  const double inverse = !metric_.normalize ? 1 : norm_[slot] > 0 ? 1 / norm_[slot] : 0;
  // No walk leads into the first window.
  p_.push_back(slot == lead ? NAN : step.p * inverse);
  q_.push_back(step.q * inverse);
  fall_.push_back(norm_[slot - 1] * inverse);
  bias_.push_back(is_gap(slot) ? infinity : grade_[slot] == kernels::GRADE_CONSTANT ? -0.5 : 0);
}

double Tape::resolve(std::int64_t row, std::int64_t column, double& sum, double& error) const {
  const auto [least, greatest] = std::minmax(grade_[row], grade_[column]);
  const double fresh_error = 0x1p-52 * (metric_.window + 16);
  double distance = 0;
  if (column < lead || (metric_.normalize && std::min(norm_[row], norm_[column]) == 0)) {
    sum = error = 0;
    distance = least == kernels::GRADE_CONSTANT ? 0 : 1;
  } else if (metric_.normalize) {
    distance = std::sqrt(2 + 2 * sum);
    // Written so that NaN fails it.
    if (!(4 * error < tolerance_ * distance && distance < 3)) {
      distance = cpu::measure_pair(metric_, side(), row, side(), column);
      sum = distance * distance / 2 - 1;
      error = fresh_error;
    }
  } else if (error < accuracy * sum && sum > least_square && sum < greatest_square) {
    distance = std::sqrt(sum);
  } else {
    distance = cpu::measure_pair(metric_, side(), row, side(), column);
    sum = distance * distance;
    error = 2 * fresh_error * sum;
  }
  return greatest == kernels::GRADE_GAP ? infinity : distance;
}

double Tape::ceiling(double distance) const {
  const double limit = to_beat(distance);
  if (limit < 0) return -infinity;
  return metric_.normalize ? limit * limit / 2 - 1 + 0x1p-52
                           : std::max(limit * limit, least_square);
}

}  // namespace kalta::mining
