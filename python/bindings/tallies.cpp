#include "kalta/tallies.hpp"

#include <nanobind/stl/array.h>

#include "bindings.hpp"

namespace kalta::python {
namespace {

using Pair = std::array<std::int64_t, 2>;

TallyOptions tally_options(const nb::dict& given) {
  TallyOptions options{.exclusion = nb::cast<std::optional<std::int64_t>>(given["exclusion"]),
                       .skip_constant = nb::cast<bool>(given["skip_constant"]),
                       .checkpoint = nb::cast<nb::bytes>(given["checkpoint"]).c_str()};
  if (given.contains("start"))
    options.part = {nb::cast<Pair>(given["start"]), nb::cast<Pair>(given["windows"])};
  return options;
}

}  // namespace

// `kept` is what the first series' windows or the cells keep, and `second` what the second's do.
KALTA_BINDINGS(tallies, m) {
  m.def("neighbor_counts", [](SeriesView a, std::int64_t window, std::optional<SeriesView> b,
                              const nb::dict& given, const Job& job) {
    const NeighborCountOptions options{nb::cast<double>(given["radius"]),
                                       nb::cast<bool>(given["normalize"]), tally_options(given)};
    NeighborCounts found = job.run([&](const Execution& e) {
      return b ? neighbor_counts(a, window, *b, options, e)
               : neighbor_counts(a, window, options, e);
    });
    return named("kept", to_array(std::move(found.count)), "second",
                 to_array(std::move(found.second_count)), "device", found.device);
  });

  m.def("sum_profile", [](SeriesView a, std::int64_t window, std::optional<SeriesView> b,
                          const nb::dict& given, const Job& job) {
    const SumProfileOptions options{nb::cast<double>(given["threshold"]), tally_options(given)};
    SumProfile found = job.run([&](const Execution& e) {
      return b ? sum_profile(a, window, *b, options, e) : sum_profile(a, window, options, e);
    });
    return named("kept", to_array(std::move(found.sum)), "second",
                 to_array(std::move(found.second_sum)), "device", found.device);
  });

  m.def("matrix_summary", [](SeriesView a, std::int64_t window, std::optional<SeriesView> b,
                             const nb::dict& given, const Job& job) {
    const MatrixSummaryOptions options{nb::cast<Pair>(given["shape"]), tally_options(given)};
    MatrixSummary found = job.run([&](const Execution& e) {
      return b ? matrix_summary(a, window, *b, options, e) : matrix_summary(a, window, options, e);
    });
    return named("kept", to_array(std::move(found.correlation)), "device", found.device);
  });
}

}  // namespace kalta::python
