// Khiva's linalg, polynomial and regression modules, and the features that fit a line.

#include <algorithm>

#include "aggregation.hpp"
#include "kalta/linalg.hpp"
#include "kalta/polynomial.hpp"
#include "kalta/regression.hpp"
#include "series.hpp"

using namespace khiva;
using kalta::regression::Line;

namespace {

/// The fewest points that leave a line a degree of freedom.
constexpr std::int64_t fewest_points = 3;

void require_same_length(const Series& a, const Series& b) {
  if (a.length() == b.length()) return;
  fail(KHIVA_ERROR_SIZE, "the extents are {} and {}; they need the same number of rows",
       a.dims().text(), b.dims().text());
}

/// Slopes, intercepts, correlations, p-values and standard errors.
std::array<Array, 5> fields_of(const std::vector<Line>& lines, const Series& series) {
  const auto field = [&](double Line::*member) {
    Values values;
    for (const Line& line : lines) values.push_back(line.*member);
    return series.real(series.rows_each(), values);
  };
  return {field(&Line::slope), field(&Line::intercept), field(&Line::correlation),
          field(&Line::p_value), field(&Line::standard_error)};
}

/// A row for each series, with an aggregate of each chunk. The last is filled up with zeros.
kalta::Matrix aggregate_chunks(const Series& series, std::int64_t chunk, Aggregation aggregation) {
  const std::int64_t length = (series.length() + chunk - 1) / chunk * chunk;
  Values padded(series.count() * length);
  for (std::int64_t column = 0; column < series.count(); ++column) {
    std::ranges::copy(series[column].to_float64(), &padded[column * length]);
  }
  std::vector<std::int64_t> keys(length);
  for (std::int64_t t = 0; t < length; ++t) keys[t] = t / chunk;
  return kalta::regularization::group_by(keys, batch_of(padded, length), aggregation).values;
}

}  // namespace

void lls(const khiva_array* a, const khiva_array* b, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series matrix(a, "a", 2);
    const Series targets(b, "b", 2);
    require_same_length(matrix, targets);
    const Dims dims(matrix.count(), targets.count());
    const Values values = matrix.values();
    const kalta::SeriesView first_row(values.data(), matrix.count(), matrix.length());
    const kalta::BatchView rows(first_row, matrix.length(), sizeof(double));
    return Array(promoted(matrix.real_type(), targets.real_type()), dims,
                 kalta::linalg::least_squares(rows, targets.batch()).values);
  });
}

void polyfit(const khiva_array* x, const khiva_array* y, const int* deg, khiva_array* result,
             KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series xs(x, "x", 1);
    const Series ys(y, "y");
    require_same_length(xs, ys);
    const std::int64_t degree = whole(deg, "deg", 0, kalta::polynomial::max_degree);
    const Dims dims = ys.rows_each(degree + 1);
    return Array(promoted(xs.real_type(), ys.real_type()), dims,
                 kalta::polynomial::fit(xs.batch(), ys.batch(), degree).values);
  });
}

void roots(const khiva_array* p, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(p, "p");
    series.require_length(2);
    std::vector<Complex> all;
    for (kalta::polynomial::Roots& found : kalta::polynomial::roots(series.batch())) {
      found.resize(series.length() - 1, {not_a_number, not_a_number});
      all.insert(all.end(), found.begin(), found.end());
    }
    return Array(KHIVA_C32, series.rows_each(series.length() - 1), all);
  });
}

void linear(const khiva_array* xss, const khiva_array* yss, khiva_array* slope,
            khiva_array* intercept, khiva_array* rvalue, khiva_array* pvalue,
            khiva_array* stderrest, KHIVA_STATUS) {
  KHIVA_CALL.give({slope, intercept, rvalue, pvalue, stderrest}, [&] {
    const Series x(xss, "xss");
    const Series y(yss, "yss");
    require_same_length(x, y);
    x.require_count(y.count());
    y.require_length(fewest_points);
    return fields_of(kalta::regression::linear(x.batch(), y.batch()),
                     x.real_type() == KHIVA_F64 ? x : y);
  });
}

void linear_trend(const khiva_array* tss, khiva_array* pvalue, khiva_array* rvalue,
                  khiva_array* intercept, khiva_array* slope, khiva_array* stderrest,
                  KHIVA_STATUS) {
  KHIVA_CALL.give({slope, intercept, rvalue, pvalue, stderrest}, [&] {
    const Series series(tss);
    series.require_length(fewest_points);
    return fields_of(kalta::regression::linear({}, series.batch()), series);
  });
}

void aggregated_linear_trend(const khiva_array* tss, const long* chunk_size,
                             const int* aggregation_function, khiva_array* slope,
                             khiva_array* intercept, khiva_array* rvalue, khiva_array* pvalue,
                             khiva_array* stderrest, KHIVA_STATUS) {
  KHIVA_CALL.give({slope, intercept, rvalue, pvalue, stderrest}, [&] {
    const Series series(tss);
    const std::int64_t chunk =
        whole(chunk_size, "chunk_size", 1, (series.length() - 1) / (fewest_points - 1));
    Aggregation aggregation = aggregation_of(aggregation_function);
    if (aggregation == Aggregation::variance) aggregation = Aggregation::mean;
    const kalta::Matrix chunks = aggregate_chunks(series, chunk, aggregation);
    return fields_of(kalta::regression::linear({}, chunks), series);
  });
}
