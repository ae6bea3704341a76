#include "profile.hpp"

namespace kalta::python {
namespace {

template <class T>
std::vector<T> copy_of(nb::handle array) {
  const auto values = nb::cast<nb::ndarray<const T, nb::c_contig, nb::device::cpu>>(array);
  return {values.data(), values.data() + values.size()};
}

}  // namespace

nb::dict fields_of(MatrixProfile&& profile) {
  nb::dict fields;
  fields["distance"] = to_array(std::move(profile.distance));
  fields["index"] = to_array(std::move(profile.index));
  fields["window"] = profile.window;
  fields["normalize"] = profile.normalize;
  fields["exclusion"] = profile.exclusion;
  fields["self_join"] = profile.self_join;
  fields["device"] = profile.device;
  return fields;
}

MatrixProfile profile_of(nb::handle profile) {
  MatrixProfile copy;
  copy.distance = copy_of<double>(profile.attr("distance"));
  copy.index = copy_of<std::int64_t>(profile.attr("index"));
  copy.window = nb::cast<std::int64_t>(profile.attr("window"));
  copy.normalize = nb::cast<bool>(profile.attr("normalize"));
  copy.exclusion = nb::cast<std::optional<std::int64_t>>(profile.attr("exclusion"));
  copy.self_join = nb::cast<bool>(profile.attr("self_join"));
  return copy;
}

KALTA_BINDINGS(profile, m) {
  m.def("matrix_profile",
        [](SeriesView a, std::int64_t window, std::optional<SeriesView> b, bool normalize,
           std::optional<std::int64_t> exclusion, const Job& job) {
          const MatrixProfileOptions options{.normalize = normalize, .exclusion = exclusion};
          return fields_of(job.run([&](const Execution& execution) {
            return b ? matrix_profile(a, window, *b, options, execution)
                     : matrix_profile(a, window, options, execution);
          }));
        });
}

}  // namespace kalta::python
