#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>

namespace kalta::detail {

/// The discrete Fourier transform of one length, in O(n log n) time whatever the length. One thread
/// may use it at a time.
class Fourier {
 public:
  using Complex = std::complex<double>;

  /// `size` is at least 1.
  explicit Fourier(std::size_t size);
  ~Fourier();

  void forward(std::span<Complex> values);
  /// Undoes forward, but for a factor of the length.
  void backward(std::span<Complex> values);

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace kalta::detail
