#pragma once

#include <string_view>

#include "kalta/execution.hpp"
#include "series.hpp"

namespace khiva {

/// The type of a feature's result.
enum class Gives {
  /// Series::real_type.
  real,
  /// The input's, for a result that is whole when the input is.
  input_type,
  /// Series::sum_type.
  sum,
  f32,
  /// These two give 0 for NaN.
  u32,
  b8,
};

/// [1, N]
Array one_per_series(const Series& series, Gives gives, Values values);

/// Serves a function that gives one number for each series, as `compute` does for a Series.
template <class Compute>
void feature(Call call, const khiva_array* tss, khiva_array* result, Gives gives, Compute compute) {
  call.give(result, [&] {
    const Series series(tss);
    return one_per_series(series, gives, compute(series));
  });
}

using PlainFeature = Values (*)(const kalta::BatchView&, const kalta::Execution&);

/// The same for a feature of Kalta's that has no parameter and Khiva's definition.
void feature(Call call, const khiva_array* tss, khiva_array* result, Gives gives,
             PlainFeature compute);

/// Makes NaN of the equal share of `values` that belongs to each constant series.
Values undefined_if_constant(const Series& series, Values values);

/// A number of bins, which Khiva passes as a float.
std::int64_t bin_count(const float* pointer, std::string_view name);

}  // namespace khiva
