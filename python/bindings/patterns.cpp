#include "kalta/discords.hpp"
#include "kalta/motifs.hpp"
#include "kalta/window.hpp"
#include "profile.hpp"

namespace kalta::python {

KALTA_BINDINGS(patterns, m) {
  m.def("motifs", [](SeriesView series, nb::handle given, std::int64_t top,
                     std::optional<double> radius, const Job& job) {
    const MatrixProfile profile = profile_of(given);
    const std::vector<Motif> found = job.run([&](const Execution& execution) {
      return motifs(series, profile, {.top = top, .radius = radius}, execution);
    });
    nb::list all;
    for (const Motif& motif : found) {
      all.append(fields_of(motif));
    }
    return all;
  });

  m.def("discords", [](nb::handle given, std::int64_t top) {
    const MatrixProfile profile = profile_of(given);
    const std::vector<Discord> found = without_gil([&] { return discords(profile, {.top = top}); });
    return fields_of(found);
  });

  m.def("choose_window", [](SeriesView series) {
    const WindowChoice choice = without_gil([&] { return choose_window(series); });
    return named("window", choice.window, "period", choice.period);
  });
}

}  // namespace kalta::python
