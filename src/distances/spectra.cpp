#include "distances/spectra.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/fourier.hpp"
#include "runtime/array.hpp"
#include "runtime/parallel.hpp"

namespace kalta::distances {

std::int64_t transform_points(std::int64_t row_length, std::int64_t column_length) {
  return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(row_length + column_length));
}

Matrix shape_spectra(const BatchView& series, std::int64_t points, runtime::Monitor& monitor) {
  const std::int64_t length = spectrum_length(points);
  Matrix spectra{series.size(), length, runtime::large_vector(series.size() * length)};
  // Planning a transform costs several, so a piece has a few series at least.
  const std::int64_t piece =
      std::max<std::int64_t>(series.size() / (4 * runtime::thread_count()), 4);
  runtime::for_each_piece(series.size(), piece, [&](auto begin, auto end) {
    detail::Fourier fourier(points);
    std::vector<detail::Fourier::Complex> bins(points);
    for (std::int64_t row = begin; row < end; ++row) {
      monitor.poll();
      std::vector<double> values = series[row].to_float64();
      if (!detail::standardize(values)) continue;
      std::fill(std::ranges::copy(values, bins.begin()).out, bins.end(), 0.0);
      fourier.forward(bins);
      const double scale =
          1 / std::sqrt(static_cast<double>(values.size()) * static_cast<double>(points));
      for (std::int64_t k = 0; k <= points / 2; ++k) {
        spectra.values[row * length + 2 * k] = bins[k].real() * scale;
        spectra.values[row * length + 2 * k + 1] = bins[k].imag() * scale;
      }
    }
  });
  return spectra;
}

std::int64_t delay_at(double place, std::int64_t points) {
  // The lowest bit tells an odd lag from an even one, and the others are reversed.
  auto bits = static_cast<std::int64_t>(place);
  std::int64_t lag = bits % 2;
  for (std::int64_t weight = points / 2; weight > 1; weight /= 2) {
    bits /= 2;
    lag += bits % 2 * weight;
  }
  return lag < points / 2 ? lag : lag - points;
}

}  // namespace kalta::distances
