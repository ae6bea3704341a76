#include "kalta/chains.hpp"
#include "kalta/consensus.hpp"
#include "kalta/mpdist.hpp"
#include "kalta/multichannel.hpp"
#include "kalta/pan.hpp"
#include "kalta/search.hpp"
#include "kalta/segment.hpp"
#include "kalta/snippets.hpp"
#include "kalta/streaming.hpp"
#include "profile.hpp"

namespace kalta::python {
namespace {

using Many = std::vector<SeriesView>;
using Integers = std::vector<std::int64_t>;
using OptionalInteger = std::optional<std::int64_t>;

template <class T>
std::vector<T> copy_of(const Dense<T>& array) {
  return {array.data(), array.data() + array.size()};
}

nb::dict neighbor_fields(StreamNeighbors&& found) {
  return named("start", found.start, "distance", to_array(std::move(found.distance)), "index",
               to_array(std::move(found.index)));
}

nb::dict segment_fields(Segmentation&& found) {
  return named("curve", to_array(std::move(found.curve)), "boundaries",
               to_array(std::move(found.boundaries)), "start", found.start);
}

nb::list list_of(std::vector<MatrixProfile>&& profiles) {
  nb::list all;
  for (MatrixProfile& profile : profiles) all.append(fields_of(std::move(profile)));
  return all;
}

MultichannelProfile multichannel_profile_of(nb::handle given) {
  MultichannelProfile copy{.skip_constant = nb::cast<bool>(given.attr("skip_constant")),
                           .include = nb::cast<Integers>(given.attr("include")),
                           .discords = nb::cast<bool>(given.attr("discords"))};
  for (const nb::handle one : given.attr("profiles")) copy.profiles.push_back(profile_of(one));
  return copy;
}

void bind_search(nb::module_& m) {
  m.def("distance_profile",
        [](SeriesView query, SeriesView series, bool normalize, const Job& job) {
          return to_array(job.run(
              [&](const Execution& e) { return distance_profile(query, series, {normalize}, e); }));
        });

  m.def("search", [](const Many& query, const Many& series, std::int64_t top,
                     std::optional<double> radius, OptionalInteger exclusion, bool normalize,
                     std::int64_t band, const nb::bytes& checkpoint, const Job& job) {
    const SearchOptions options{top, radius, exclusion, normalize, band, checkpoint.c_str()};
    return starts_and_distances(
        job.run([&](const Execution& e) { return search(query, series, options, e); }));
  });
}

// kalta.StreamingProfile lets one thread in at a time.
void bind_streaming(nb::module_& m) {
  nb::class_<StreamingProfile>(m, "Stream")
      .def(
          "__init__",
          [](StreamingProfile* self, std::int64_t window, bool normalize, OptionalInteger exclusion,
             std::int64_t k, bool skip_constant, OptionalInteger history) {
            new (self) StreamingProfile(window, {normalize, exclusion, k, skip_constant, history});
          })
      .def("resume",
           [](StreamingProfile& self, double origin, const Dense<double>& values,
              std::int64_t start, const Dense<double>& distance, const Dense<std::int64_t>& index) {
             self = StreamingProfile({self.window(),
                                      self.options(),
                                      origin,
                                      copy_of(values),
                                      {start, copy_of(distance), copy_of(index)}});
           })
      .def("state",
           [](const StreamingProfile& self) {
             StreamState state = self.state();
             return named("origin", state.origin, "values", to_array(std::move(state.values)),
                          "left", neighbor_fields(std::move(state.left)));
           })
      .def("append",
           [](StreamingProfile& self, SeriesView values, const Job& job) {
             return neighbor_fields(
                 job.run([&](const Execution& e) { return self.append(values, e); }));
           })
      .def("size", &StreamingProfile::size)
      .def("start", &StreamingProfile::start)
      .def("values", [](const StreamingProfile& self) { return to_array(self.values()); })
      .def("left", [](const StreamingProfile& self) { return neighbor_fields(self.left()); })
      .def("right",
           [](StreamingProfile& self, const Job& job) {
             return neighbor_fields(job.run([&](const Execution& e) { return self.right(e); }));
           })
      .def("nearest",
           [](StreamingProfile& self, const Job& job) {
             return neighbor_fields(job.run([&](const Execution& e) { return self.nearest(e); }));
           })
      .def("distance",
           [](StreamingProfile& self, const Job& job) {
             return to_array(job.run([&](const Execution& e) { return self.distance(e); }));
           })
      .def("index",
           [](StreamingProfile& self, const Job& job) {
             return to_array(job.run([&](const Execution& e) { return self.index(e); }));
           })
      .def("profile",
           [](StreamingProfile& self, const Job& job) {
             return fields_of(job.run([&](const Execution& e) { return self.profile(e); }));
           })
      .def("segment", [](StreamingProfile& self, std::int64_t regimes, OptionalInteger margin,
                         double threshold, const Job& job) {
        return segment_fields(job.run([&](const Execution& e) {
          return segment(self, {regimes, margin, threshold}, e);
        }));
      });
}

void bind_structure(nb::module_& m) {
  m.def("segment",
        [](nb::handle given, std::int64_t regimes, OptionalInteger margin, double threshold) {
          const MatrixProfile profile = profile_of(given);
          return segment_fields(without_gil([&] {
            return segment(profile, {regimes, margin, threshold});
          }));
        });

  using Indices = nb::ndarray<const std::int64_t, nb::c_contig, nb::device::cpu>;
  m.def("chains", [](const Indices& left, const Indices& right, std::int64_t k) {
    const Links profile({left.data(), left.size()}, {right.data(), right.size()}, k);
    Integers links;
    Integers lengths;
    for (const Chain& chain : without_gil([&] { return chains(profile); })) {
      links.insert(links.end(), chain.begin(), chain.end());
      lengths.push_back(std::ssize(chain));
    }
    return named("start", to_array(std::move(links)), "length", to_array(std::move(lengths)));
  });

  m.def("anchored_chain",
        [](const Indices& left, const Indices& right, std::int64_t k, std::int64_t start) {
          return to_array(
              anchored_chain({{left.data(), left.size()}, {right.data(), right.size()}, k}, start));
        });

  m.def("pan_profile", [](SeriesView series, const Integers& windows, bool normalize,
                          OptionalInteger exclusion, std::optional<double> budget, const Job& job) {
    return list_of(job.run([&](const Execution& e) {
      return pan_profile(series, windows, {normalize, exclusion, budget}, e);
    }));
  });

  m.def("pan_discords", [](SeriesView series, const Integers& windows, std::int64_t top,
                           bool normalize, OptionalInteger exclusion, const Job& job) {
    const auto found = job.run([&](const Execution& e) {
      return pan_discords(series, windows, {top, normalize, exclusion}, e);
    });
    return fields_of_each(found);
  });
}

void bind_summaries(nb::module_& m) {
  m.def("mpdist", [](SeriesView a, std::int64_t window, SeriesView b, double share,
                     OptionalInteger rank, bool normalize, const Job& job) {
    return job.run([&](const Execution& e) {
      return mpdist(a, window, b, {share, rank, normalize}, e);
    });
  });

  m.def("snippets", [](SeriesView series, std::int64_t window, std::int64_t top,
                       OptionalInteger subwindow, double share, OptionalInteger rank,
                       bool normalize, const nb::bytes& checkpoint, const Job& job) {
    const SnippetOptions options{top, subwindow, {share, rank, normalize}, checkpoint.c_str()};
    Snippets found =
        job.run([&](const Execution& e) { return snippets(series, window, options, e); });
    nb::list distances;
    for (Snippet& one : found.snippets) distances.append(to_array(std::move(one.distance)));
    return named("start", column(found.snippets, &Snippet::start), "fraction",
                 column(found.snippets, &Snippet::fraction), "area",
                 column(found.snippets, &Snippet::area), "distance", distances, "nearest",
                 to_array(std::move(found.nearest)));
  });

  m.def("consensus_motif",
        [](const Many& series, std::int64_t window, bool normalize, const Job& job) {
          const ConsensusMotif found = job.run(
              [&](const Execution& e) { return consensus_motif(series, window, {normalize}, e); });
          return named("series", found.series, "radius", found.radius, "matches",
                       starts_and_distances(found.matches));
        });
}

void bind_multichannel(nb::module_& m) {
  m.def("multichannel_profile",
        [](const Many& channels, std::int64_t window, const std::optional<Many>& others,
           bool normalize, OptionalInteger exclusion, bool skip_constant, const Integers& include,
           bool discords, const nb::bytes& checkpoint, const Job& job) {
          const MultichannelOptions options{normalize, exclusion, skip_constant,
                                            include,   discords,  checkpoint.c_str()};
          return list_of(job.run([&](const Execution& e) {
            return (others ? multichannel_profile(channels, window, *others, options, e)
                           : multichannel_profile(channels, window, options, e))
                .profiles;
          }));
        });

  m.def("subspace",
        [](const Many& channels, nb::handle given, std::int64_t start, std::int64_t dimensions) {
          return to_array(subspace(channels, multichannel_profile_of(given), start, dimensions));
        });

  m.def("mdl",
        [](const Many& channels, nb::handle given, const Integers& starts, std::int64_t bits) {
          const MultichannelProfile profile = multichannel_profile_of(given);
          return to_array(without_gil([&] { return mdl(channels, profile, {starts, bits}); }));
        });

  m.def("multichannel_motifs",
        [](const Many& channels, nb::handle given, std::int64_t top, std::optional<double> radius,
           OptionalInteger dimensions, const Job& job) {
          const MultichannelProfile profile = multichannel_profile_of(given);
          auto found = job.run([&](const Execution& e) {
            return multichannel_motifs(channels, profile, {top, radius, dimensions}, e);
          });
          nb::list all;
          for (MultichannelMotif& motif : found) {
            const nb::dict fields = fields_of(motif);
            fields["channels"] = to_array(std::move(motif.channels));
            all.append(fields);
          }
          return all;
        });

  m.def("multichannel_discords",
        [](const Many& channels, nb::handle given, std::int64_t top, std::int64_t dimensions) {
          const MultichannelProfile profile = multichannel_profile_of(given);
          const auto found = without_gil([&] {
            return multichannel_discords(channels, profile, {top, dimensions});
          });
          Integers subspaces;
          for (const MultichannelDiscord& discord : found) {
            subspaces.insert(subspaces.end(), discord.channels.begin(), discord.channels.end());
          }
          nb::dict fields = fields_of(std::vector<Discord>(found.begin(), found.end()));
          fields["channels"] = to_array(std::move(subspaces), {std::ssize(found), dimensions});
          return fields;
        });
}

}  // namespace

KALTA_BINDINGS(mining, m) {
  bind_search(m);
  bind_streaming(m);
  bind_structure(m);
  bind_summaries(m);
  bind_multichannel(m);
}

}  // namespace kalta::python
