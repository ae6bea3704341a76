#include <nanobind/stl/complex.h>

#include "bindings.hpp"
#include "kalta/dimensionality.hpp"
#include "kalta/linalg.hpp"
#include "kalta/polynomial.hpp"
#include "kalta/regression.hpp"
#include "kalta/regularization.hpp"

namespace kalta::python {
namespace {

template <class T>
std::vector<Array<T>> arrays_of(std::vector<std::vector<T>> rows) {
  std::vector<Array<T>> arrays;
  for (std::vector<T>& row : rows) arrays.push_back(to_array(std::move(row)));
  return arrays;
}

std::vector<Array<std::int64_t>> arrays_of(const std::vector<dimensionality::Segments>& rows) {
  std::vector<Array<std::int64_t>> arrays;
  for (const dimensionality::Segments& segments : rows) {
    std::vector<std::int64_t> ends;
    for (const auto [first, last] : segments) ends.insert(ends.end(), {first, last});
    arrays.push_back(to_array(std::move(ends), {std::ssize(segments), 2}));
  }
  return arrays;
}

template <auto Simplify, class... Settings>
auto simplify(const Rows& rows, Settings... settings, const Rows& x, const Job& job) {
  return arrays_of(job.run([&](const Execution& e) { return Simplify(rows, settings..., x, e); }));
}

}  // namespace

KALTA_BINDINGS(dimensionality, m) {
  using namespace dimensionality;
  m.def("paa", [](const Rows& rows, std::int64_t segments, const Job& job) {
    return to_array(job.run([&](const Execution& e) { return paa(rows, segments, e); }));
  });
  m.def("sax", [](const Rows& rows, std::int64_t alphabet_size,
                  std::optional<std::int64_t> segments, const Job& job) {
    return arrays_of(
        job.run([&](const Execution& e) { return sax(rows, alphabet_size, segments, e); }));
  });
  m.def("pip", &simplify<pip, std::int64_t>);
  m.def("ramer_douglas_peucker", &simplify<ramer_douglas_peucker, double>);
  m.def("visvalingam", &simplify<visvalingam, std::int64_t>);
  m.def("pla_sliding_window", &simplify<pla_sliding_window, double>);
  m.def("pla_bottom_up", &simplify<pla_bottom_up, double, std::int64_t>);
}

KALTA_BINDINGS(regression, m) {
  using regression::Line;
  m.def("linear", [](const Rows& x, const Rows& y, const Job& job) {
    const auto lines = job.run([&](const Execution& e) { return regression::linear(x, y, e); });
    nb::dict fields;
    fields["slope"] = column(lines, &Line::slope);
    fields["intercept"] = column(lines, &Line::intercept);
    fields["correlation"] = column(lines, &Line::correlation);
    fields["p_value"] = column(lines, &Line::p_value);
    fields["standard_error"] = column(lines, &Line::standard_error);
    return fields;
  });
}

KALTA_BINDINGS(linalg, m) {
  m.def("least_squares", [](const Rows& a, const Rows& b) {
    return to_array(without_gil([&] { return linalg::least_squares(a, b); }));
  });
}

KALTA_BINDINGS(polynomial, m) {
  m.def("fit", [](const Rows& x, const Rows& y, std::int64_t degree, const Job& job) {
    return to_array(job.run([&](const Execution& e) { return polynomial::fit(x, y, degree, e); }));
  });
  m.def("roots", [](const Rows& coefficients, const Job& job) {
    return arrays_of(
        job.run([&](const Execution& e) { return polynomial::roots(coefficients, e); }));
  });
}

KALTA_BINDINGS(regularization, m) {
  using namespace regularization;
  m.def("group_by", [](const Rows& keys, const Rows& values, std::string_view aggregation,
                       const Job& job) {
    Groups groups = job.run([&](const Execution& e) {
      return group_by(keys, values, aggregation_named(aggregation), e);
    });
    return named("values", to_array(std::move(groups.values)), "first",
                 to_array(std::move(groups.first)), "labels", to_array(std::move(groups.labels)));
  });
}

}  // namespace kalta::python
