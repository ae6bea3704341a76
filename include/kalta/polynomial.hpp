#pragma once

// Coefficients run from the highest power down, as in numpy.polyfit. Both functions run on the
// host's threads whichever device is current.

#include <complex>
#include <cstdint>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::polynomial {

inline constexpr std::int64_t max_degree = 1000;

/// For each series of `y`, a row with the coefficients of its least-squares polynomial. `x` is
/// empty for 0, 1, 2..., one series for all, or one for each. With too few distinct x to settle it,
/// the answer is NumPy's: the shortest once each power of x is scaled to length 1. A series that is
/// empty, or holds NaN or infinity, or whose x does, gives a row of NaN.
///
/// Throws InvalidArgument unless `degree` is from 0 to max_degree and each series has the length of
/// its x.
KALTA_API Matrix fit(const BatchView& x, const BatchView& y, std::int64_t degree,
                     const Execution& execution = {});

using Roots = std::vector<std::complex<double>>;

/// Each polynomial's roots, by falling real part and then falling imaginary part. Leading zeros do
/// not count towards the degree, and a constant has no roots. They are the eigenvalues of the
/// balanced companion matrix, in O(degree^3) time.
///
/// Throws InvalidArgument for NaN or infinity, or a degree above max_degree.
KALTA_API std::vector<Roots> roots(const BatchView& coefficients, const Execution& execution = {});

}  // namespace kalta::polynomial
