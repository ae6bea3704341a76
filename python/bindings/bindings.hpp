#pragma once

// What every binding file uses. Bindings only pass values through: the modules of the kalta package
// check the types of arguments, and give results their classes.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/series.hpp"

namespace nb = nanobind;

namespace kalta::python {

using namespace nb::literals;

/// Adds the submodule kalta._core.<name> when the extension loads.
struct Topic {
  Topic(const char* name, void (*bind)(nb::module_&)) noexcept;
};

/// KALTA_BINDINGS(features, m) { m.def("extract", ...); } defines kalta._core.features.extract.
#define KALTA_BINDINGS(topic, module)                                      \
  static void bind_##topic(::nanobind::module_&);                          \
  static const ::kalta::python::Topic topic##_topic(#topic, bind_##topic); \
  static void bind_##topic(::nanobind::module_& module)

/// Where and how a call runs, as kalta._job.job() describes it.
class Job {
 public:
  Job(const std::optional<Device>& device, int threads, nb::object on_progress);

  /// Returns `work(execution)`, which runs without the GIL and so must touch no Python object.
  /// Ctrl-C stops it when it next reports progress.
  template <class Work>
  auto run(Work work) const {
    using Result = std::invoke_result_t<Work, const Execution&>;
    if constexpr (std::is_void_v<Result>) {
      run_released(work);
    } else {
      std::optional<Result> result;
      run_released([&](const Execution& execution) { result.emplace(work(execution)); });
      return std::move(*result);
    }
  }

 private:
  void run_released(const std::function<void(const Execution&)>& work) const;

  Device device_;
  int threads_;
  nb::object on_progress_;
};

/// Returns `work()`, run without the GIL, for operations that take no Execution.
template <class Work>
auto without_gil(Work work) {
  return Job(Device("cpu"), 0, nb::none()).run([&](const Execution&) { return work(); });
}

/// An argument: series of any lengths.
using Rows = std::vector<SeriesView>;

/// A result: a NumPy array of T.
template <class T>
using Array = nb::ndarray<nb::numpy, T>;

/// An argument: a C-contiguous array of T, converted if it is of another type or layout.
template <class T, std::size_t Dimensions = 1>
using Dense = nb::ndarray<const T, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;

/// Hands a vector's memory to NumPy without copying it. A `shape` is row-major, and must account
/// for every value; without one the array has one dimension.
template <class T>
Array<T> to_array(std::vector<T>&& values, const std::vector<std::int64_t>& shape = {}) {
  std::vector<std::size_t> sizes(shape.begin(), shape.end());
  if (sizes.empty()) sizes.push_back(values.size());
  auto* held = new std::vector<T>(std::move(values));
  const nb::capsule owner(held, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return Array<T>(held->data(), sizes.size(), sizes.data(), owner);
}

inline Array<double> to_array(Matrix matrix) {
  return to_array(std::move(matrix.values), {matrix.rows, matrix.columns});
}

/// A result's fields, as in named("start", start, "distance", distance).
inline nb::dict named() { return {}; }

template <class Value, class... Rest>
nb::dict named(const char* name, Value&& value, Rest&&... rest) {
  nb::dict fields = named(std::forward<Rest>(rest)...);
  fields[name] = std::forward<Value>(value);
  return fields;
}

/// A file's text may be in any encoding.
inline nb::object text_of(const std::string& bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

inline nb::list texts_of(const std::vector<std::string>& all) {
  nb::list texts;
  for (const std::string& bytes : all) texts.append(text_of(bytes));
  return texts;
}

/// One member of each of `items` as an array, as in column(discords, &Discord::start).
template <class Item, class T>
Array<T> column(const std::vector<Item>& items, T Item::*member) {
  std::vector<T> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(item.*member);
  return to_array(std::move(values));
}

/// The view of a one-dimensional array of native real numbers; none for anything else.
std::optional<SeriesView> view_of(nb::handle array) noexcept;

}  // namespace kalta::python

/// A SeriesView argument takes what kalta._input.as_series returns, without a copy. A
/// std::vector<SeriesView> takes a list of those, or the rows of a two-dimensional array.
template <>
struct nanobind::detail::type_caster<kalta::SeriesView> {
  using Value = kalta::SeriesView;
  static constexpr auto Name = const_name("numpy.ndarray");
  template <class T>
  using Cast = movable_cast_t<T>;
  template <class T>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    view = kalta::python::view_of(source);
    return view.has_value();
  }

  explicit operator Value*() { return &*view; }
  explicit operator Value&() { return *view; }
  explicit operator Value&&() { return std::move(*view); }  // NOLINT(performance-move-const-arg)

  std::optional<Value> view;
};
