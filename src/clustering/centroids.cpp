#include "clustering/centroids.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "backend/cpu/distances/kernels.hpp"
#include "backend/cpu/distances/paths.hpp"
#include "core/arithmetic.hpp"
#include "distances/channels.hpp"
#include "regression/decompositions.hpp"
#include "runtime/array.hpp"
#include "runtime/parallel.hpp"

namespace kalta::clustering {
namespace {

using detail::dot;
using Vector = std::vector<double>;

void add_multiple(std::span<double> sum, double factor, std::span<const double> term) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

std::int64_t rows_per_piece(std::int64_t length) {
  return std::max<std::int64_t>((1 << 16) / length, 16);
}

/// What `add(row, sum)` adds up to over `rows` rows, in an order that no number of threads changes.
template <class Add>
Vector sum_over(std::int64_t rows, std::int64_t length, Add add) {
  const std::int64_t piece = rows_per_piece(length);
  std::vector<Vector> sums((rows + piece - 1) / piece, Vector(length));
  runtime::for_each_piece(rows, piece, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) add(row, sums[begin / piece]);
  });
  for (std::size_t i = 1; i < sums.size(); ++i) add_multiple(sums[0], 1, sums[i]);
  return std::move(sums[0]);
}

Matrix aligned(const Matrix& series, std::span<const std::int64_t> members,
               std::span<const std::int64_t> delays, std::int64_t channels) {
  const std::int64_t length = series.columns;
  Matrix rows{std::ssize(members), length, runtime::large_vector(std::ssize(members) * length)};
  runtime::for_each_piece(
      rows.rows, rows_per_piece(length), [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; ++row) {
          const std::int64_t delay = std::clamp(delays[members[row]] * channels, -length, length);
          const std::span<double> shifted(&rows.values[row * length], length);
          std::copy_n(series[members[row]].begin() + std::max<std::int64_t>(-delay, 0),
                      length - std::abs(delay), shifted.begin() + std::max<std::int64_t>(delay, 0));
          distances::standardize_channels(shifted, channels);
        }
      });
  return rows;
}

/// A unit vector with no pattern, so that no shape is at right angles to it.
Vector irregular_direction(std::int64_t length) {
  Vector direction(length);
  double phase = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    phase += std::numbers::phi * static_cast<double>(i + 1);
    phase -= std::floor(phase);
    direction[i] = phase - 0.5;
  }
  const double norm = std::sqrt(dot(direction, direction));
  for (double& value : direction) value /= norm;
  return direction;
}

/// The leading eigenvector of the rows' scatter matrix, or zeros if that is zero. Lanczos' method
/// never forms the matrix, and takes about ten passes over the rows.
Vector leading_direction(const Matrix& rows, runtime::Monitor& monitor) {
  constexpr double tolerance = 1e-11;
  constexpr std::int64_t most_steps = 128;
  constexpr std::int64_t always_tested_steps = 16;
  std::vector<Vector> basis = {irregular_direction(rows.columns)};
  Vector diagonal;
  Vector beside;
  Vector weights;
  for (std::int64_t step = 1;; ++step) {
    monitor.poll();
    Vector next = sum_over(rows.rows, rows.columns, [&](std::int64_t row, Vector& sum) {
      add_multiple(sum, dot(rows[row], basis.back()), rows[row]);
    });
    diagonal.push_back(dot(next, basis.back()));
    // The second sweep removes what rounding left of the first.
    for (int sweep = 0; sweep < 2; ++sweep) {
      for (const Vector& earlier : basis) add_multiple(next, -dot(next, earlier), earlier);
    }
    const double norm = std::sqrt(dot(next, next));
    const double negligible = tolerance * std::ranges::max(diagonal);
    if (negligible == 0) return Vector(rows.columns);
    const bool is_last = norm <= negligible || step == most_steps;
    if (is_last || step <= always_tested_steps || step % 8 == 0) {
      weights = detail::leading_tridiagonal_eigenvector(diagonal, beside);
      if (is_last || norm * std::abs(weights.back()) <= negligible) break;
    }
    for (double& value : next) value /= norm;
    beside.push_back(norm);
    basis.push_back(std::move(next));
  }
  Vector direction(rows.columns);
  for (std::size_t i = 0; i < weights.size(); ++i) add_multiple(direction, weights[i], basis[i]);
  return direction;
}

}  // namespace

Vector mean_of(const Matrix& series, std::span<const std::int64_t> members) {
  // Measured from the first member, a small signal on a large level keeps its digits.
  const std::span<const double> origin = series[members.front()];
  Vector mean = sum_over(std::ssize(members), series.columns, [&](std::int64_t row, Vector& sum) {
    const std::span<const double> member = series[members[row]];
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += member[i] - origin[i];
  });
  for (std::size_t i = 0; i < mean.size(); ++i) {
    mean[i] = origin[i] + mean[i] / static_cast<double>(members.size());
  }
  return mean;
}

Vector mean_from(const Matrix& series, std::span<const std::int64_t> members,
                 std::span<const std::int64_t> former, std::span<const double> mean) {
  std::vector<std::int64_t> moved;
  std::ranges::set_symmetric_difference(members, former, std::back_inserter(moved));
  if (2 * moved.size() > members.size()) return mean_of(series, members);
  Vector change(mean.size());
  Vector greatest(mean.size());
  for (const std::int64_t row : moved) {
    const double sign = std::ranges::binary_search(members, row) ? 1 : -1;
    const std::span<const double> values = series[row];
    for (std::size_t i = 0; i < change.size(); ++i) {
      change[i] += sign * (values[i] - mean[i]);
      greatest[i] = std::max(greatest[i], std::abs(values[i]));
    }
  }
  double size = 0;
  for (std::size_t i = 0; i < change.size(); ++i) {
    change[i] = mean[i] + change[i] / static_cast<double>(members.size());
    size = std::max(size, std::abs(change[i]));
  }
  // A wild member that has gone would leave its rounding behind.
  return std::ranges::max(greatest) <= 1024 * size ? change : mean_of(series, members);
}

Vector shape_of(const Matrix& series, std::span<const std::int64_t> members,
                std::span<const std::int64_t> delays, std::int64_t channels,
                bool sign_from_first_member, runtime::Monitor& monitor) {
  const Matrix rows = aligned(series, members, delays, channels);
  Vector shape = leading_direction(rows, monitor);
  distances::standardize_channels(shape, channels);
  double agreement = 0;
  for (std::int64_t row = 0; row < (sign_from_first_member ? 1 : rows.rows); ++row) {
    agreement += dot(rows[row], shape);
  }
  if (agreement < 0) {
    for (double& value : shape) value = -value;
  }
  return shape;
}

Vector barycentre_of(const Matrix& series, std::span<const std::int64_t> members,
                     std::span<const double> start, const distances::Comparison& comparison) {
  constexpr int most_moves = 30;
  // The sums are grouped alike whatever the width of a vector.
  constexpr std::int64_t members_a_piece = 16;
  const std::int64_t channels = comparison.channels;
  const std::int64_t width = cpu::distance_lanes();
  const std::int64_t count = std::ssize(members);
  Vector centre(start.begin(), start.end());
  for (int move = 0; move < most_moves; ++move) {
    // For each value the sum of its partners less the first member's, then for each point their
    // count.
    const std::span<const double> origin = series[members.front()];
    std::vector<Vector> sums((count - 1) / members_a_piece + 1,
                             Vector(series.columns + series.columns / channels));
    runtime::for_each_piece(count, members_a_piece, [&](std::int64_t begin, std::int64_t end) {
      Vector& sum = sums[begin / members_a_piece];
      Vector costs(width);
      for (std::int64_t first = begin; first < end; first += width) {
        std::vector<std::span<const double>> some;
        for (std::int64_t i = first; i < std::min(first + width, end); ++i)
          some.push_back(series[members[i]]);
        cpu::trace_paths(
            comparison, centre, distances::lay_out(some, width, channels), std::ssize(some),
            costs.data(), [&](std::int64_t lane, std::int64_t i, std::int64_t j) {
              for (std::int64_t c = 0; c < channels; ++c)
                sum[i * channels + c] += some[lane][j * channels + c] - origin[i * channels + c];
              ++sum[series.columns + i];
            });
      }
    });
    for (std::size_t i = 1; i < sums.size(); ++i) add_multiple(sums[0], 1, sums[i]);
    Vector moved(series.columns);
    for (std::int64_t i = 0; i < series.columns; ++i)
      moved[i] = origin[i] + sums[0][i] / sums[0][series.columns + i / channels];
    if (moved == centre) break;
    centre = std::move(moved);
  }
  return centre;
}

}  // namespace kalta::clustering
