#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace kalta::join {

struct Moments {
  /// Relative to the window's first value.
  double mean;
  /// Of the centred window.
  double norm;
};

/// The mean and norm of each window in turn, in constant time on average.
///
/// A run of `window` windows all hold one value: the pivot. Sums run outwards from it and nothing
/// is ever taken away, so a spike leaves no trace on windows that do not hold it. A norm is 0 only
/// if all the values are equal. Sums carry about 80 bits in two float64s, alike on any processor.
class RollingMoments {
 public:
  explicit RollingMoments(std::int64_t window) : window_(window) {}

  /// Of the window at `first`, which follows that of the last call. It may have moved in memory.
  /// `following` is no less than how many calls are to come, this one included.
  Moments next(const double* first, std::int64_t following);
  /// The same for so many windows.
  void fill(const double* first, std::int64_t count, double* mean, double* norm);

 private:
  /// Of some values less the pivot, and of their squares.
  using Pair = double __attribute__((vector_size(16)));

  struct Sums {
    Pair high{};
    Pair low{};

    void add(Pair more_high, Pair more_low);
    void add(double value, double pivot, double scale);
  };

  /// Takes differences times a power of two. Squares can leave float64's range at any one of them.
  struct Run {
    double scale;
    /// The call that it has been brought up to.
    std::int64_t call = -1;
    double pivot = 0;
    /// From the pivot back to the start of each window to come, the next one last.
    std::vector<Sums> before;
    Sums after;
  };

  Sums advance(Run& run, const double* first, std::int64_t following) const;
  void choose_pivot(Run& run, const double* first, std::int64_t following) const;

  std::int64_t window_;
  double share_ = 1.0 / static_cast<double>(window_);
  std::int64_t calls_ = 0;
  std::array<Run, 3> runs_{{{1}, {0x1p600}, {0x1p-600}}};
};

}  // namespace kalta::join
