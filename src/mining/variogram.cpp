#include "mining/variogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <kissfft/kissfft.hh>

namespace kalta::mining {

// With p marking the values that are present, the sum is corr(p, x^2) + corr(x^2, p) - 2 corr(x, x)
// and the number of pairs is corr(p, p). Both spectra are real, so one inverse transform gives
// both.
std::vector<double> variogram(std::span<const double> values, std::int64_t lags) {
  using Spectrum = std::vector<std::complex<double>>;
  const std::size_t size = std::bit_ceil(values.size() + lags);
  const kissfft<double> fft(size, /*inverse=*/false);
  Spectrum buffer(size);
  const auto transform = [&](auto function) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      buffer[i] = std::isnan(values[i]) ? 0 : function(values[i]);
    }
    Spectrum spectrum(size);
    fft.transform(buffer.data(), spectrum.data());
    return spectrum;
  };
  const Spectrum present = transform([](double) { return 1.0; });
  const Spectrum squares = transform([](double x) { return x * x; });
  Spectrum plain = transform([](double x) { return x; });
  for (std::size_t i = 0; i < size; ++i) {
    buffer[i] = {2 * (std::conj(present[i]) * squares[i]).real() - 2 * std::norm(plain[i]),
                 std::norm(present[i])};
  }
  // The spectra are even too, so the forward transform serves as the inverse.
  Spectrum& sums = plain;
  fft.transform(buffer.data(), sums.data());

  const double fewest_pairs = std::max(sums[0].imag() / 20, 0.5 * size);
  std::vector<double> means(lags);
  for (std::int64_t lag = 0; lag < lags; ++lag) {
    const double pairs = sums[lag].imag();
    means[lag] = pairs < fewest_pairs ? NAN : std::max(sums[lag].real() / pairs, 0.0);
  }
  return means;
}

}  // namespace kalta::mining
