#include "kalta/discords.hpp"
#include "kalta/motifs.hpp"
#include "kalta/window.hpp"
#include "profile.hpp"

namespace kalta::python {

KALTA_BINDINGS(patterns, m) {
  m.def("motifs", [](SeriesView series, nb::handle given, std::int64_t top,
                     std::optional<double> radius, SeriesView weights, const Job& job) {
    const MatrixProfile profile = profile_of(given);
    const std::vector<Motif> found = job.run([&](const Execution& execution) {
      return motifs(series, profile, {top, radius, weights.to_float64()}, execution);
    });
    return fields_of_each(found);
  });

  m.def(
      "find_motifs", [](SeriesView series, const std::vector<std::int64_t>& windows,
                        std::int64_t top, std::optional<double> radius, bool normalize,
                        std::optional<std::int64_t> exclusion, bool skip_constant, const Job& job) {
        const FindMotifOptions options{top, radius, normalize, exclusion, skip_constant};
        nb::list all;
        for (const std::vector<Motif>& found :
             job.run([&](const Execution& e) { return find_motifs(series, windows, options, e); }))
          all.append(fields_of_each(found));
        return all;
      });

  m.def("find_discords", [](SeriesView a, const std::vector<std::int64_t>& windows,
                            std::optional<SeriesView> b, std::int64_t top, bool normalize,
                            std::optional<std::int64_t> exclusion, bool skip_constant,
                            const Job& job) {
    const FindDiscordOptions options{top, normalize, exclusion, skip_constant};
    return fields_of_each(job.run([&](const Execution& e) {
      return b ? find_discords(a, windows, *b, options, e) : find_discords(a, windows, options, e);
    }));
  });

  m.def("discords", [](nb::handle given, std::int64_t top, SeriesView weights) {
    const MatrixProfile profile = profile_of(given);
    const std::vector<Discord> found = without_gil([&] {
      return discords(profile, {top, weights.to_float64()});
    });
    return fields_of(found);
  });

  m.def("choose_window", [](SeriesView series) {
    const WindowChoice choice = without_gil([&] { return choose_window(series); });
    return named("window", choice.window, "period", choice.period);
  });
}

}  // namespace kalta::python
