#include "profile.hpp"

#include "kalta/join.hpp"

namespace kalta::python {
namespace {

template <class T>
std::vector<T> copy_or_empty(nb::handle array) {
  if (array.is_none()) return {};
  nb::ndarray<const T, nb::c_contig, nb::device::cpu> values;
  if (!nb::try_cast(array, values)) throw nb::type_error("a profile must hold arrays of numbers");
  return {values.data(), values.data() + values.size()};
}

MatrixProfileOptions options_of(const nb::dict& options) {
  return {.normalize = nb::cast<bool>(options["normalize"]),
          .exclusion = nb::cast<std::optional<std::int64_t>>(options["exclusion"]),
          .k = nb::cast<std::int64_t>(options["k"]),
          .left_right = nb::cast<bool>(options["left_right"]),
          .skip_constant = nb::cast<bool>(options["skip_constant"]),
          .time_budget = nb::cast<std::optional<double>>(options["time_budget"]),
          .checkpoint = nb::cast<nb::bytes>(options["checkpoint"]).c_str()};
}

}  // namespace

nb::dict fields_of(MatrixProfile&& profile) {
  std::vector<std::int64_t> shape;
  if (profile.k > 1) shape = {std::ssize(profile.index) / profile.k, profile.k};
  nb::dict fields;
  fields["distance"] = to_array(std::move(profile.distance), shape);
  fields["index"] = to_array(std::move(profile.index), shape);
  if (!profile.left_index.empty()) {
    fields["left_distance"] = to_array(std::move(profile.left_distance), shape);
    fields["left_index"] = to_array(std::move(profile.left_index), shape);
  }
  if (!profile.right_index.empty()) {
    fields["right_distance"] = to_array(std::move(profile.right_distance), shape);
    fields["right_index"] = to_array(std::move(profile.right_index), shape);
  }
  fields["window"] = profile.window;
  fields["k"] = profile.k;
  fields["normalize"] = profile.normalize;
  fields["exclusion"] = profile.exclusion;
  fields["self_join"] = profile.self_join;
  fields["completed"] = profile.completed;
  fields["device"] = profile.device;
  return fields;
}

MatrixProfile profile_of(nb::handle profile) {
  return {.distance = copy_or_empty<double>(profile.attr("distance")),
          .index = copy_or_empty<std::int64_t>(profile.attr("index")),
          .left_distance = copy_or_empty<double>(profile.attr("left_distance")),
          .left_index = copy_or_empty<std::int64_t>(profile.attr("left_index")),
          .right_distance = copy_or_empty<double>(profile.attr("right_distance")),
          .right_index = copy_or_empty<std::int64_t>(profile.attr("right_index")),
          .window = nb::cast<std::int64_t>(profile.attr("window")),
          .k = nb::cast<std::int64_t>(profile.attr("k")),
          .normalize = nb::cast<bool>(profile.attr("normalize")),
          .exclusion = nb::cast<std::optional<std::int64_t>>(profile.attr("exclusion")),
          .self_join = nb::cast<bool>(profile.attr("self_join")),
          .completed = nb::cast<double>(profile.attr("completed"))};
}

KALTA_BINDINGS(profile, m) {
  m.def("matrix_profile", [](SeriesView a, std::int64_t window, std::optional<SeriesView> b,
                             const nb::dict& settings, const Job& job) {
    const MatrixProfileOptions options = options_of(settings);
    return fields_of(job.run([&](const Execution& execution) {
      return b ? matrix_profile(a, window, *b, options, execution)
               : matrix_profile(a, window, options, execution);
    }));
  });

  m.def("matrix_profiles", [](const std::vector<SeriesView>& series, std::int64_t window,
                              const nb::dict& settings, const Job& job) {
    const MatrixProfileOptions options = options_of(settings);
    std::vector<MatrixProfile> profiles = job.run([&](const Execution& execution) {
      return matrix_profiles(series, window, options, execution);
    });
    nb::list all;
    for (MatrixProfile& profile : profiles) all.append(fields_of(std::move(profile)));
    return all;
  });

  m.def("mutual_profiles", [](SeriesView a, std::int64_t window, SeriesView b, std::int64_t offset,
                              const nb::dict& settings, const Job& job) {
    const MatrixProfileOptions options = options_of(settings);
    MutualProfiles both = job.run([&](const Execution& execution) {
      return mutual_profiles(a, window, b, offset, options, execution);
    });
    return named("a", fields_of(std::move(both.a)), "b", fields_of(std::move(both.b)));
  });
}

}  // namespace kalta::python
