#include <exception>
#include <string_view>

#include "bindings.hpp"
#include "kalta/error.hpp"
#include "kalta/version.hpp"

namespace kalta::python {
namespace {

auto& topics() {
  static std::vector<std::pair<const char*, void (*)(nb::module_&)>> all;
  return all;
}

std::optional<DType> dtype_of_format(std::string_view format, Py_ssize_t size) {
  // NumPy marks an unaligned array with "=".
  if (format.starts_with('=')) format.remove_prefix(1);
  if (format == "d") return DType::float64;
  if (format == "f") return DType::float32;
  if (format.size() != 1) return std::nullopt;
  if (format.find_first_of("bhilq") == 0) {
    return size == 1   ? DType::int8
           : size == 2 ? DType::int16
           : size == 4 ? DType::int32
                       : DType::int64;
  }
  if (format.find_first_of("BHILQ") == 0) {
    return size == 1   ? DType::uint8
           : size == 2 ? DType::uint16
           : size == 4 ? DType::uint32
                       : DType::uint64;
  }
  return std::nullopt;
}

/// Sets the exception of kalta._errors that has this name.
template <class... Details>
void set_error(const char* name, const Error& error, const Details&... details) {
  // A message may quote a file in any encoding.
  const std::string_view text = error.what();
  const auto message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
  const nb::object type = nb::module_::import_("kalta._errors").attr(name);
  PyErr_SetObject(type.ptr(), type(message, details...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const DeviceUnavailable& error) {
    set_error("DeviceUnavailable", error);
  } catch (const InvalidArgument& error) {
    set_error("InvalidArgument", error);
  } catch (const DeviceError& error) {
    set_error("DeviceError", error, error.code(), error.code_name());
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

}  // namespace

Topic::Topic(const char* name, void (*bind)(nb::module_&)) noexcept {
  topics().emplace_back(name, bind);
}

std::optional<SeriesView> view_of(nb::handle array) noexcept {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  std::optional<SeriesView> view;
  if (const auto dtype = dtype_of_format(buffer.format, buffer.itemsize);
      dtype && buffer.ndim == 1) {
    view.emplace(buffer.buf, *dtype, buffer.shape[0], buffer.strides[0]);
  }
  // The memory is the array's, which the call's arguments keep alive.
  PyBuffer_Release(&buffer);
  return view;
}

}  // namespace kalta::python

NB_MODULE(_core, core) {
  // Daemon threads and caches outlive the interpreter through no fault of ours.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(kalta::python::translate);
  core.def("version", kalta::version);
  for (const auto& [name, bind] : kalta::python::topics()) {
    nb::module_ topic = core.def_submodule(name);
    bind(topic);
  }
}
