#include "kalta/features.hpp"

#include "bindings.hpp"
#include "kalta/normalization.hpp"
#include "kalta/statistics.hpp"

namespace kalta::python {
namespace {

Array<double> to_python(std::vector<double> values) { return to_array(std::move(values)); }

Array<double> to_python(Matrix matrix) {
  return to_array(std::move(matrix.values), {matrix.rows, matrix.columns});
}

/// The rows end to end. Each is as long as the series that it came from.
Array<double> to_python(Batch batch) { return to_array(std::move(batch.values)); }

nb::dict to_python(statistics::Moments moments) {
  nb::dict fields;
  fields["mean"] = to_python(std::move(moments.mean));
  fields["variance"] = to_python(std::move(moments.variance));
  fields["skewness"] = to_python(std::move(moments.skewness));
  fields["kurtosis"] = to_python(std::move(moments.kurtosis));
  fields["minimum"] = to_python(std::move(moments.minimum));
  fields["maximum"] = to_python(std::move(moments.maximum));
  return fields;
}

std::vector<Array<double>> to_python(statistics::QuantileCut cut) {
  return {to_python(std::move(cut.edges)), to_python(std::move(cut.labels))};
}

std::vector<Array<double>> to_python(statistics::LjungBox test) {
  return {to_python(std::move(test.statistic)), to_python(std::move(test.p_value))};
}

/// Runs `operation(arguments..., execution)`.
template <class Operation, class... Arguments>
auto call(const Job& job, Operation operation, const Arguments&... arguments) {
  return to_python(job.run([&](const Execution& e) { return operation(arguments..., e); }));
}

using BatchArgument = const BatchView&;

}  // namespace

KALTA_BINDINGS(features, m) {
  nb::class_<BatchView>(m, "BatchView")
      .def(nb::init<const std::vector<SeriesView>&>(), nb::keep_alive<1, 2>())
      .def(nb::init<SeriesView, std::int64_t, std::int64_t>(), nb::keep_alive<1, 2>());

  m.def("column_names", &features::column_names);
  m.def("extract_into",
        [](const nb::ndarray<double, nb::ndim<2>, nb::c_contig, nb::device::cpu>& out,
           BatchArgument rows, const features::Names& names, const Job& job) {
          const std::span values(out.data(), out.size());
          job.run([&](const Execution& e) { features::extract_into(values, rows, names, e); });
        });
  m.def("local_maxima",
        [](BatchArgument rows, const Job& job) { return call(job, features::local_maxima, rows); });

  using namespace normalization;
  m.def("z_normalize", [](BatchArgument rows, double epsilon, const Job& job) {
    return call(job, z_normalize, rows, ZOptions{epsilon});
  });
  m.def("min_max_normalize",
        [](BatchArgument rows, double low, double high, double epsilon, const Job& job) {
          return call(job, min_max_normalize, rows, MinMaxOptions{low, high, epsilon});
        });
  m.def("mean_normalize",
        [](BatchArgument rows, const Job& job) { return call(job, mean_normalize, rows); });
  m.def("decimal_scale", [](BatchArgument rows, bool inclusive, const Job& job) {
    return call(job, decimal_scale, rows, DecimalScaleOptions{inclusive});
  });

  using namespace statistics;
  m.def("moments", [](BatchArgument rows, const Job& job) { return call(job, moments, rows); });
  m.def("raw_moment", [](BatchArgument rows, int order, const Job& job) {
    return call(job, raw_moment, rows, order);
  });
  m.def("sample_standard_deviation", [](BatchArgument rows, const Job& job) {
    return call(job, sample_standard_deviation, rows);
  });
  m.def("quantiles", [](BatchArgument rows, const std::vector<double>& q, const Job& job) {
    return call(job, quantiles, rows, q);
  });
  m.def("quantile_cut", [](BatchArgument rows, std::int64_t bins, const Job& job) {
    return call(job, quantile_cut, rows, bins);
  });
  m.def("covariance", [](BatchArgument rows, bool unbiased, const Job& job) {
    return call(job, covariance, rows, CovarianceOptions{unbiased});
  });
  m.def("lagged", [](BatchArgument rows, const std::optional<SeriesView>& other,
                     bool as_correlation, std::int64_t min_lag, std::optional<std::int64_t> max_lag,
                     bool unbiased, const Job& job) {
    const LagOptions options{min_lag, max_lag, unbiased};
    if (!other)
      return call(job, as_correlation ? auto_correlation : auto_covariance, rows, options);
    return call(job, as_correlation ? cross_correlation : cross_covariance, rows, *other, options);
  });
  m.def("partial_autocorrelation", [](BatchArgument rows, std::int64_t max_lag, const Job& job) {
    return call(job, partial_autocorrelation, rows, max_lag);
  });
  m.def("ljung_box", [](BatchArgument rows, std::int64_t lags, const Job& job) {
    return call(job, ljung_box, rows, lags);
  });
}

}  // namespace kalta::python
