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
      all.append(nb::make_tuple(column(motif.occurrences, &Occurrence::start),
                                column(motif.occurrences, &Occurrence::distance), motif.radius));
    }
    return all;
  });

  m.def("discords", [](nb::handle given, std::int64_t top) {
    const MatrixProfile profile = profile_of(given);
    const std::vector<Discord> found = without_gil([&] { return discords(profile, {.top = top}); });
    return nb::make_tuple(column(found, &Discord::start), column(found, &Discord::distance),
                          column(found, &Discord::neighbor));
  });

  m.def("choose_window", [](SeriesView series) {
    const WindowChoice choice = without_gil([&] { return choose_window(series); });
    return nb::make_tuple(choice.window, choice.period);
  });
}

}  // namespace kalta::python
