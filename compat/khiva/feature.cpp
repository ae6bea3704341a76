#include "feature.hpp"

#include <algorithm>
#include <cmath>

namespace khiva {

Array one_per_series(const Series& series, Gives gives, Values values) {
  const Dims dims = series.rows_each();
  if (gives == Gives::real) return series.real(dims, values);
  if (gives == Gives::input_type) return exactly(series.type(), dims, values);
  if (gives == Gives::sum) return exactly(series.sum_type(), dims, values);
  if (gives == Gives::f32) return {KHIVA_F32, dims, values};
  std::ranges::replace_if(
      values, [](double value) { return std::isnan(value); }, 0);
  return {gives == Gives::u32 ? KHIVA_U32 : KHIVA_B8, dims, values};
}

void feature(Call call, const khiva_array* tss, khiva_array* result, Gives gives,
             PlainFeature compute) {
  feature(call, tss, result, gives,
          [&](const Series& series) { return compute(series.batch(), {}); });
}

Values undefined_if_constant(const Series& series, Values values) {
  const std::int64_t share = std::ssize(values) / series.count();
  for (std::int64_t column = 0; column < series.count(); ++column) {
    if (series.is_constant(column)) std::fill_n(&values[column * share], share, not_a_number);
  }
  return values;
}

std::int64_t bin_count(const float* pointer, std::string_view name) {
  constexpr double most_bins = 1 << 20;
  const double count = number(pointer, name, 1, most_bins);
  if (count != std::floor(count)) {
    fail(KHIVA_ERROR_ARGUMENT, "{} is {}; use a whole number of bins", name, *pointer);
  }
  return static_cast<std::int64_t>(count);
}

}  // namespace khiva
