#include "kalta/watch.hpp"

#include "table.hpp"

namespace kalta::python {
namespace {

// The keys are the fields of the classes in kalta._watch.
nb::dict fields_of(const WatchEvent& event) {
  nb::list contributors;
  for (const WatchContributor& each : event.contributors) {
    nb::dict own;
    own["channel"] = text_of(each.channel);
    own["share"] = each.share;
    own["expected"] = each.expected;
    own["observed"] = each.observed;
    contributors.append(own);
  }
  nb::dict fields;
  fields["kind"] = to_string(event.kind);
  fields["channel"] = text_of(event.channel);
  fields["start"] = event.start;
  fields["length"] = event.length;
  fields["time"] = event.time;
  fields["score"] = event.score;
  fields["threshold"] = event.threshold;
  fields["ongoing"] = event.ongoing;
  fields["id"] = event.id;
  fields["contributors"] = contributors;
  fields["resolved"] = !event.ongoing;
  fields["became_normal"] = event.became_normal;
  return fields;
}

nb::dict fields_of(const WatchResult& result) {
  nb::list events;
  for (const WatchEvent& event : result.events) events.append(fields_of(event));
  nb::dict fields;
  fields["events"] = events;
  fields["notes"] = texts_of(result.notes);
  return fields;
}

}  // namespace

KALTA_BINDINGS(watch, m) {
  nb::class_<Watch>(m, "Watch")
      .def("append",
           [](Watch& watch, nb::handle data, const Job& job) {
             const Table rows = table_of(data);
             return fields_of(job.run(
                 [&](const Execution& execution) { return watch.append(rows, execution); }));
           })
      .def("flush", [](Watch& watch) { return fields_of(watch.flush()); })
      .def("finish", [](Watch& watch) { return fields_of(watch.finish()); })
      .def("report_silence", [](Watch& watch) { return fields_of(watch.report_silence()); })
      .def("save", [](const Watch& watch) {
        const std::string saved = watch.save();
        return nb::bytes(saved.data(), saved.size());
      });
  m.def("load", [](const nb::bytes& saved) { return Watch::load({saved.c_str(), saved.size()}); });
  m.def("make", [](std::optional<nb::object> baseline, std::optional<std::int64_t> window,
                   std::optional<double> window_seconds, std::optional<std::int64_t> history,
                   double false_alarm_rate, bool resolved, std::optional<nb::object> pattern,
                   double pattern_match, const Job& job) {
    WatchOptions options{window, {}, history, false_alarm_rate, resolved, {}, pattern_match};
    if (window_seconds) options.window_duration.emplace(*window_seconds);
    if (pattern) options.pattern = table_of(*pattern);
    if (!baseline) return Watch(options);
    const Table good = table_of(*baseline);
    return job.run([&](const Execution& execution) { return Watch(good, options, execution); });
  });
}

}  // namespace kalta::python
