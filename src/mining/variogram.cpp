#include "mining/variogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <kissfft/kissfft.hh>
#include <utility>

namespace kalta::mining {
namespace {

using Spectrum = std::vector<std::complex<double>>;

/// Sums over the values that are present at one position, or in one group of positions.
struct PowerSums {
  double count = 0;
  double sum = 0;
  double squares = 0;
};

PowerSums power_sums(std::span<const double> values, std::int64_t first, std::int64_t count) {
  PowerSums sums;
  for (std::int64_t i = first; i < std::min(first + count, std::ssize(values)); ++i) {
    if (std::isnan(values[i])) continue;
    sums.count += 1;
    sums.sum += values[i];
    sums.squares += values[i] * values[i];
  }
  return sums;
}

/// The spectra of one block of PowerSums, padded with as many zeros.
struct BlockSpectra {
  /// Of count + i * squares.
  Spectrum outer;
  Spectrum sums;
};

// The variogram at every `step`th lag, over all pairs between groups of `step` values.
//
// The sum is corr(count, squares) + corr(squares, count) - 2 corr(sum, sum), and the number of
// pairs is corr(count, count). Each block meets itself and the next, so the transforms need be only
// twice as long as the lags.
std::vector<double> grouped_variogram(std::span<const double> values, std::int64_t lags,
                                      std::int64_t step) {
  const auto block = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(lags)));
  const std::int64_t size = 2 * block;
  const kissfft<double> fft(size, /*inverse=*/false);
  Spectrum outer(size);
  Spectrum sums(size);
  BlockSpectra own{Spectrum(size), Spectrum(size)};
  BlockSpectra next = own;
  // Its inverse holds the sums in the real parts, and the numbers of pairs in the imaginary.
  Spectrum total(size);
  constexpr std::complex<double> i_unit(0, 1);

  for (std::int64_t first = (std::ssize(values) - 1) / (block * step) * block; first >= 0;
       first -= block) {
    for (std::int64_t i = 0; i < block; ++i) {
      const PowerSums group = power_sums(values, (first + i) * step, step);
      outer[i] = {group.count, group.squares};
      sums[i] = group.sum;
    }
    std::swap(own, next);
    fft.transform(outer.data(), own.outer.data());
    fft.transform(sums.data(), own.sums.data());
    for (std::int64_t k = 0; k < size; ++k) {
      const std::int64_t mirror = k == 0 ? 0 : size - k;
      const double delay = k % 2 == 0 ? 1 : -1;
      const auto counts = 0.5 * (own.outer[k] + std::conj(own.outer[mirror]));
      const auto squares = -i_unit * (own.outer[k] - counts);
      const auto both = own.outer[k] + delay * next.outer[k];
      const auto both_counts =
          counts + delay * 0.5 * (next.outer[k] + std::conj(next.outer[mirror]));
      const auto both_squares = -i_unit * (both - both_counts);
      total[k] += std::conj(counts) * (both_squares + i_unit * both_counts) +
                  std::conj(squares) * both_counts -
                  2.0 * std::conj(own.sums[k]) * (own.sums[k] + delay * next.sums[k]);
    }
  }
  // The forward transform is the inverse, read backwards.
  fft.transform(total.data(), sums.data());

  const double fewest_pairs = std::max(sums[0].imag() / 20, 0.5 * size);
  std::vector<double> means(lags);
  for (std::int64_t lag = 0; lag < lags; ++lag) {
    const std::complex<double> at = sums[lag == 0 ? 0 : size - lag];
    means[lag] = at.imag() < fewest_pairs ? NAN : std::max(at.real() / at.imag(), 0.0);
  }
  return means;
}

}  // namespace

std::vector<double> variogram(std::span<const double> values, std::int64_t lags) {
  std::vector<double> means = grouped_variogram(values, std::min(lags, exact_variogram_lags), 1);
  if (lags <= exact_variogram_lags) return means;
  const std::int64_t step = lags / (exact_variogram_lags - 2) + 1;
  const std::vector<double> grouped = grouped_variogram(values, lags / step + 2, step);
  means.resize(lags);
  for (std::int64_t lag = exact_variogram_lags; lag < lags; ++lag) {
    means[lag] = std::lerp(grouped[lag / step], grouped[lag / step + 1],
                           static_cast<double>(lag % step) / static_cast<double>(step));
  }
  return means;
}

}  // namespace kalta::mining
