#include "regression/decompositions.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <limits>

#include "kalta/error.hpp"

namespace kalta::detail {
namespace {

Eigen::MatrixXd to_eigen(const Matrix& matrix) {
  Eigen::MatrixXd copy(matrix.rows, matrix.columns);
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
      copy(row, column) = matrix(row, column);
    }
  }
  return copy;
}

Eigen::VectorXd to_eigen(std::span<const double> values) {
  Eigen::VectorXd copy(values.size());
  std::ranges::copy(values, copy.data());
  return copy;
}

}  // namespace

Matrix solve_least_squares(const Matrix& a, const Matrix& b) {
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> decomposition;
  // The cut-off for the rank is that of numpy.linalg.lstsq.
  decomposition.setThreshold(std::numeric_limits<double>::epsilon() *
                             static_cast<double>(std::max(a.rows, a.columns)));
  decomposition.compute(to_eigen(a));
  Matrix solutions{b.rows, a.columns, {}};
  for (std::int64_t row = 0; row < b.rows; ++row) {
    const Eigen::VectorXd x = decomposition.solve(to_eigen(b[row]));
    solutions.values.insert(solutions.values.end(), x.data(), x.data() + x.size());
  }
  return solutions;
}

std::vector<std::complex<double>> hessenberg_eigenvalues(const Matrix& matrix) {
  Eigen::RealSchur<Eigen::MatrixXd> schur;
  schur.computeFromHessenberg(to_eigen(matrix), Eigen::MatrixXd(), false);
  if (schur.info() != Eigen::Success) throw Error("the eigenvalues did not converge");
  // The Schur form has a real eigenvalue in each 1 by 1 block and a conjugate pair in each 2 by 2.
  const Eigen::MatrixXd& t = schur.matrixT();
  std::vector<std::complex<double>> eigenvalues;
  for (std::int64_t i = 0; i < matrix.rows; ++i) {
    if (i + 1 == matrix.rows || t(i + 1, i) == 0) {
      eigenvalues.emplace_back(t(i, i));
      continue;
    }
    const double half_gap = (t(i, i) - t(i + 1, i + 1)) / 2;
    const double imaginary = std::sqrt(std::abs(half_gap * half_gap + t(i + 1, i) * t(i, i + 1)));
    eigenvalues.emplace_back(t(i, i) - half_gap, imaginary);
    eigenvalues.emplace_back(t(i, i) - half_gap, -imaginary);
    ++i;
  }
  return eigenvalues;
}

std::vector<double> leading_tridiagonal_eigenvector(std::span<const double> diagonal,
                                                    std::span<const double> beside) {
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(std::ssize(diagonal));
  solver.computeFromTridiagonal(to_eigen(diagonal), to_eigen(beside));
  const double* end = solver.eigenvectors().data() + solver.eigenvectors().size();
  return {end - diagonal.size(), end};
}

}  // namespace kalta::detail
