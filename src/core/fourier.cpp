#include "core/fourier.hpp"

#include <algorithm>
#include <kissfft/kissfft.hh>
#include <numbers>
#include <vector>

namespace kalta::detail {
namespace {

using Complex = Fourier::Complex;

bool has_no_factor_above(std::size_t n, std::size_t largest) {
  for (std::size_t factor = 2; factor <= largest; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

/// KissFFT spends time in proportion to each prime factor. A length with a large one goes through a
/// longer convolution instead (Bluestein, 1970).
std::size_t working_size(std::size_t size) {
  if (has_no_factor_above(size, 31)) return size;
  std::size_t padded = 2 * size - 1;
  while (!has_no_factor_above(padded, 5)) ++padded;
  return padded;
}

void conjugate(std::span<Complex> values) {
  for (Complex& value : values) value = std::conj(value);
}

}  // namespace

struct Fourier::Plan {
  explicit Plan(std::size_t size) : spectrum(working_size(size)), fft(spectrum.size(), false) {
    const std::size_t length = spectrum.size();
    if (length == size) return;
    chirp.resize(size);
    padded.resize(length);
    filter.resize(length);
    // k^2 is reduced exactly, as a large angle would lose its last digits.
    for (std::size_t k = 0, square = 0; k < size; square = (square + 2 * k++ + 1) % (2 * size)) {
      chirp[k] = std::polar(
          1.0, -std::numbers::pi * static_cast<double>(square) / static_cast<double>(size));
      padded[k] = padded[(length - k) % length] = std::conj(chirp[k]) / static_cast<double>(length);
    }
    fft.transform(padded.data(), filter.data());
  }

  std::vector<Complex> spectrum;
  kissfft<double> fft;
  // Empty unless there is a convolution.
  std::vector<Complex> chirp;
  std::vector<Complex> padded;
  std::vector<Complex> filter;
};

Fourier::Fourier(std::size_t size) : plan_(std::make_unique<Plan>(size)) {}

Fourier::~Fourier() = default;

void Fourier::forward(std::span<Complex> values) {
  auto& [spectrum, fft, chirp, padded, filter] = *plan_;
  if (chirp.empty()) {
    fft.transform(values.data(), spectrum.data());
    std::ranges::copy(spectrum, values.begin());
    return;
  }
  std::ranges::fill(padded, 0);
  for (std::size_t k = 0; k < values.size(); ++k) padded[k] = values[k] * chirp[k];
  fft.transform(padded.data(), spectrum.data());
  for (std::size_t k = 0; k < padded.size(); ++k) padded[k] = std::conj(spectrum[k] * filter[k]);
  fft.transform(padded.data(), spectrum.data());
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::conj(spectrum[k]) * chirp[k];
}

void Fourier::backward(std::span<Complex> values) {
  conjugate(values);
  forward(values);
  conjugate(values);
}

}  // namespace kalta::detail
