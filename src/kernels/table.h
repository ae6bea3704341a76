#pragma once

// Every portable kernel. A row makes its entry points on the three back ends, its name and number
// for bindings, and its test cases, which compile only once tests/kernels/naive.hpp has a
// reference.
//
//   X(function, outputs, scratch, operations, parameters to test with...)
//
// The three sizes are for one series, in terms of its length `n` and the span of parameters `p`.
// `operations` is a rough count, for automatic choice and progress.

#include "kernels/moments.h"

// clang-format off
#define KALTA_KERNELS(X)                                                        \
  X(mean_and_deviation, 2,        0, 4 * n)                                     \
  X(z_normalize,        n,        0, 6 * n)                                     \
  X(autocorrelation,    p.size(), n, (6 + p.size()) * n, 7, 0, 1, 200, -1)
// clang-format on
