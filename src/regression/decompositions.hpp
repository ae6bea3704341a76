#pragma once

// Eigen's decompositions are slow to compile, so they are instantiated once, behind these.

#include <complex>
#include <span>
#include <vector>

#include "kalta/batch.hpp"

namespace kalta::detail {

/// For each row of `b`, a row with the shortest x that minimises |a x - b|. `a` is finite and not
/// empty.
Matrix solve_least_squares(const Matrix& a, const Matrix& b);

/// The eigenvalues of an upper Hessenberg matrix. Throws Error if they do not converge.
std::vector<std::complex<double>> hessenberg_eigenvalues(const Matrix& matrix);

/// The unit eigenvector of a symmetric tridiagonal matrix's largest eigenvalue.
std::vector<double> leading_tridiagonal_eigenvector(std::span<const double> diagonal,
                                                    std::span<const double> beside);

}  // namespace kalta::detail
