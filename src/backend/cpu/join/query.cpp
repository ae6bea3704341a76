#include "backend/cpu/join/query.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/cpu/join/correlate.hpp"
#include "backend/cpu/join/direct.hpp"
#include "core/fourier.hpp"
#include "kernels/join/rows.h"
#include "runtime/parallel.hpp"
#include "runtime/stop.hpp"

namespace kalta::cpu {
namespace {

using kernels::GRADE_CONSTANT;

constexpr double roundoff = 0x1p-53;
/// Where a transform overtakes direct dot products. Chosen on Zen 5 with the walk benchmark.
constexpr std::int64_t shortest_transformed = 1536;
/// Windows that share a level. More would cost digits on a series that wanders.
constexpr std::int64_t block_size = 1024;

}  // namespace

// Nanoseconds for each window of the series, on Zen 5.
double rows_worth_a_join(std::int64_t rows, std::int64_t window) {
  const double join = 400 + static_cast<double>(rows) / 20;
  return join / (3 + static_cast<double>(std::min(window, shortest_transformed)) / 50);
}

Query::Query(const Metric& metric, const Side& side, std::int64_t position, Rounding rounding)
    : metric_(metric),
      side_(side),
      position_(position),
      rounding_(rounding),
      shape_(cpu::padded_for_dots(metric.window)) {
  if (side.grade[position] >= GRADE_CONSTANT) return;
  const double* value = side.value + position;
  const double scale = side.norm[position] > 0 ? 1 / side.norm[position] : 0;
  for (std::int64_t k = 0; k < metric.window; ++k) {
    shape_[k] = ((value[k] - value[0]) - side.mean[position]) * scale;
  }
  if (metric.window < shortest_transformed) return;
  spectrum_.resize(std::bit_ceil(std::uint64_t{3} * metric.window));
  std::ranges::copy(shape_, spectrum_.begin());
  detail::Fourier(spectrum_.size()).forward(spectrum_);
  for (auto& term : spectrum_) term = std::conj(term) / static_cast<double>(spectrum_.size());
}

void Query::measure(const Side& other, std::int64_t first, std::span<double> distances) const {
  if (side_.grade[position_] >= GRADE_CONSTANT) {
    std::ranges::fill(distances, NAN);
  } else if (spectrum_.empty() || std::ssize(distances) < metric_.window) {
    measure_directly(other, first, distances);
  } else {
    measure_by_transform(other, first, distances);
  }
  measure_the_doubtful(other, first, distances);
}

void Query::measure_all(const Side& other, std::span<double> distances) const {
  const std::int64_t piece =
      spectrum_.empty() ? 8 * block_size : 8 * (std::ssize(spectrum_) - metric_.window + 1);
  runtime::for_each_piece(other.size, piece, [&](std::int64_t begin, std::int64_t end) {
    measure(other, begin, distances.subspan(begin, end - begin));
  });
}

void Query::measure_directly(const Side& other, std::int64_t first,
                             std::span<double> distances) const {
  const std::int64_t size = std::ssize(distances);
  std::vector<double> levelled(cpu::padded_for_dots(std::min(size, block_size)) + shape_.size());
  for (std::int64_t begin = 0; begin < size; begin += block_size) {
    const std::int64_t count = std::min(block_size, size - begin);
    const std::int64_t points = count + metric_.window - 1;
    const double* value = other.value + first + begin;
    const double level = value[points / 2];
    for (std::int64_t k = 0; k < points; ++k) levelled[k] = value[k] - level;
    cpu::sliding_dots(shape_, levelled.data(), distances.subspan(begin, count));
    cpu::dots_to_distances(metric_, side_, position_, other, first + begin,
                           {.level = level, .relative = 2 * (metric_.window + 16) * roundoff},
                           rounding_, distances.subspan(begin, count));
  }
}

// Overlap-save. The shape is real, so the real and imaginary parts each carry a block.
void Query::measure_by_transform(const Side& other, std::int64_t first,
                                 std::span<double> distances) const {
  const std::int64_t length = std::ssize(spectrum_);
  const std::int64_t block = length - metric_.window + 1;
  const double error = (16 * std::log2(length) + 4 * std::sqrt(metric_.window)) * roundoff;
  detail::Fourier fourier(length);
  std::vector<std::complex<double>> terms(length);
  auto* parts = reinterpret_cast<double*>(terms.data());

  for (std::int64_t begin = 0; begin < std::ssize(distances); begin += 2 * block) {
    const std::int64_t count = std::min(2 * block, std::ssize(distances) - begin);
    const double* value = other.value + first + begin;
    const std::int64_t points = count + metric_.window - 1;
    const double level = value[points / 2];
    // In units of one window's norm, so that the energy stays in range.
    const double unit = other.norm[first + begin] > 0 ? other.norm[first + begin] : 1;
    const double scale = std::ldexp(1.0, -std::ilogb(unit));
    double energy = 0;
    for (std::int64_t k = 0; k < 2 * length; ++k) {
      const std::int64_t at = k / 2 + k % 2 * block;
      parts[k] = at < points ? (value[at] - level) * scale : 0;
      energy += parts[k] * parts[k];
    }
    fourier.forward(terms);
    for (std::int64_t k = 0; k < length; ++k) terms[k] *= spectrum_[k];
    fourier.backward(terms);
    for (std::int64_t k = 0; k < count; ++k) {
      distances[begin + k] = (k < block ? terms[k].real() : terms[k - block].imag()) / scale;
    }
    cpu::dots_to_distances(metric_, side_, position_, other, first + begin,
                           {.level = level, .absolute = error * std::sqrt(energy) / scale},
                           rounding_, distances.subspan(begin, count));
  }
}

void Query::measure_the_doubtful(const Side& other, std::int64_t first,
                                 std::span<double> distances) const {
  for (std::int64_t k = 0; k < std::ssize(distances); ++k) {
    if (std::isnan(distances[k]) || other.grade[first + k] >= GRADE_CONSTANT) {
      const double distance = pair_distance(metric_, side_, position_, other, first + k);
      distances[k] = rounding_ == Rounding::none ? distance : on_grid(metric_, distance);
      if (metric_.window >= shortest_transformed) runtime::poll();
    }
  }
}

}  // namespace kalta::cpu
