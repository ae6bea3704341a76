#include "distances/spectra.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/fourier.hpp"
#include "distances/channels.hpp"
#include "runtime/array.hpp"
#include "runtime/parallel.hpp"

namespace kalta::distances {

std::int64_t transform_points(std::int64_t row_length, std::int64_t column_length) {
  return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(row_length + column_length));
}

Matrix shape_spectra(const BatchView& series, std::int64_t points, std::int64_t channels,
                     runtime::Monitor& monitor) {
  const std::int64_t length = channels * spectrum_length(points);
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
      const std::int64_t size = std::ssize(values) / channels;
      const std::int64_t varying = standardize_channels(values, channels);
      if (varying == 0) continue;
      const double scale =
          1 / std::sqrt(static_cast<double>(size * varying) * static_cast<double>(points));
      double* out = &spectra.values[row * length];
      for (std::int64_t c = 0; c < channels; ++c) {
        for (std::int64_t i = 0; i < points; ++i) bins[i] = i < size ? values[i * channels + c] : 0;
        fourier.forward(bins);
        for (std::int64_t k = 0; k <= points / 2; ++k) {
          *out++ = bins[k].real() * scale;
          *out++ = bins[k].imag() * scale;
        }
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
