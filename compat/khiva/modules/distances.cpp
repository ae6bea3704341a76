#include "kalta/distances.hpp"

#include <algorithm>

#include "series.hpp"

using namespace khiva;
using kalta::distances::Metric;

namespace {

Array upper_triangle(const khiva_array* tss, Metric metric) {
  const Series series(tss, "tss", 2);
  const std::int64_t count = series.count();
  const Dims dims(count, count);
  kalta::distances::Options options{.metric = metric};
  if (metric == Metric::dtw) options.step_cost = kalta::distances::StepCost::absolute;
  Values values = kalta::distances::pairwise(series.batch(), options).values;

  for (std::int64_t i = 0; i < count; ++i) {
    if (metric != Metric::sbd || !series.is_constant(i)) continue;
    for (std::int64_t j = 0; j < count; ++j) {
      values[i * count + j] = values[j * count + i] = not_a_number;
    }
  }
  for (std::int64_t j = 0; j < count; ++j) std::fill_n(&values[j * count + j], count - j, 0.0);

  if (metric == Metric::sbd) return series.real(dims, values);
  if (metric == Metric::euclidean && is_integer(series.type())) return {KHIVA_F32, dims, values};
  return exactly(series.type(), dims, values);
}

}  // namespace

void dtw(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return upper_triangle(tss, Metric::dtw); });
}

void euclidean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return upper_triangle(tss, Metric::euclidean); });
}

void hamming(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return upper_triangle(tss, Metric::hamming); });
}

void manhattan(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return upper_triangle(tss, Metric::manhattan); });
}

void sbd(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return upper_triangle(tss, Metric::sbd); });
}

void squared_euclidean(const khiva_array* tss, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] { return upper_triangle(tss, Metric::squared_euclidean); });
}
