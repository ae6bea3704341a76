#include "kalta/random.hpp"

#include <string>

#include "bindings.hpp"
#include "kalta/surrogates.hpp"

namespace kalta::python {
namespace {

using random::DeviceArray;
using random::Distribution;
using random::Status;
using random::StatusError;

using WritableArray = nb::ndarray<nb::c_contig>;

struct TypeRow {
  std::string_view name;
  DType dtype;
  nb::dlpack::dtype dlpack;
};

constexpr TypeRow types[] = {{"float32", DType::float32, nb::dtype<float>()},
                             {"float64", DType::float64, nb::dtype<double>()},
                             {"uint32", DType::uint32, nb::dtype<std::uint32_t>()},
                             {"uint64", DType::uint64, nb::dtype<std::uint64_t>()}};

template <class Field>
const TypeRow& type_with(Field TypeRow::*field, Field value) {
  for (const TypeRow& row : types) {
    if (row.*field == value) return row;
  }
  throw StatusError(Status::type_error,
                    "random: the output's type is none of float32, float64, uint32 and uint64");
}

DType dtype_named(std::string_view name) { return type_with(&TypeRow::name, name).dtype; }

random::Output output_of(const WritableArray& array) {
  const DType dtype = type_with(&TypeRow::dlpack, array.dtype()).dtype;
  const auto size = static_cast<std::int64_t>(array.size());
  switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
      return {array.data(), dtype, size};
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return random::Output::cuda(array.data(), dtype, size);
    default:
      throw StatusError(Status::type_error,
                        "random: out is neither host nor CUDA memory; use a DeviceArray");
  }
}

nb::ndarray<nb::array_api> dlpack_view(nb::pointer_and_handle<DeviceArray> array,
                                       const std::vector<std::size_t>& shape) {
  const std::string id = array.p->device().id();
  const Backend backend = array.p->device().backend();
  const int device_type = backend == Backend::cpu    ? nb::device::cpu::value
                          : backend == Backend::cuda ? nb::device::cuda::value
                                                     : nb::device::opencl::value;
  const int number = backend == Backend::cpu ? 0 : std::stoi(id.substr(id.find(':') + 1));
  const nb::dlpack::dtype dtype = type_with(&TypeRow::dtype, array.p->dtype()).dlpack;
  return {array.p->data(), shape.size(), shape.data(), array.h,
          nullptr,         dtype,        device_type,  number};
}

/// A generator that Ctrl-C can stop. Its Python class lets one thread in at a time.
class Stream {
 public:
  Stream(std::string_view algorithm, const random::GeneratorOptions& options, const Job& job)
      : job_(job), generator_(job.run([&](const Execution& execution) {
          return random::Generator(algorithm, options,
                                   {.device = execution.device,
                                    .threads = execution.threads,
                                    .on_progress =
                                        [this](const Progress& progress) {
                                          if (call_->on_progress) call_->on_progress(progress);
                                        },
                                    .stop = execution.stop});
        })) {}

  random::Generator& generator() { return generator_; }

  void fill(const random::Output& output, const Distribution& distribution) {
    job_.run([&](const Execution& execution) {
      call_ = &execution;
      generator_.fill(output, distribution);
    });
  }

 private:
  Job job_;
  const Execution* call_ = nullptr;
  random::Generator generator_;
};

random::Scramble scramble_of(bool is_curands) {
  return is_curands ? random::Scramble::curand : random::Scramble::kalta;
}

void translate_random_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const StatusError& error) {
    const nb::object type = nb::module_::import_("kalta.random").attr("StatusError");
    const nb::object message = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(
        type.ptr(),
        type(message, static_cast<int>(error.status()), to_string(error.status())).ptr());
  }
}

void bind_distributions(nb::module_& m) {
  nb::class_<Distribution>(m, "Distribution");
  m.def("bits", [] { return Distribution(random::Bits{}); });
  m.def("uniform", [] { return Distribution(random::Uniform{}); });
  m.def("normal", [](double mean, double sd) { return Distribution(random::Normal{mean, sd}); });
  m.def("lognormal", [](double mean, double sd) {
    return Distribution(random::LogNormal{mean, sd});
  });
  m.def("poisson", [](double lambda) { return Distribution(random::Poisson{lambda}); });
}

void bind_memory(nb::module_& m) {
  m.def("check_host_count", [](std::int64_t count, std::string_view dtype) {
    random::detail::check_host_count(count, dtype_named(dtype));
  });
  nb::class_<DeviceArray>(m, "DeviceArray")
      .def(
          "__init__",
          [](DeviceArray* self, std::int64_t size, std::string_view dtype,
             const std::optional<Device>& device) {
            new (self) DeviceArray(size, dtype_named(dtype), device ? *device : Device());
          },
          "size"_a, "dtype"_a, "device"_a.none())
      .def_prop_ro("device", [](const DeviceArray& self) { return self.device().id(); })
      .def("view", dlpack_view)
      .def("copy_to", [](const DeviceArray& self, const WritableArray& host) {
        const random::Output output = output_of(host);
        without_gil([&] { self.copy_to(output); });
      });
}

void bind_generator(nb::module_& m) {
  nb::class_<Stream>(m, "Generator")
      .def("__init__",
           [](Stream* self, std::string_view algorithm, std::uint64_t seed, std::uint64_t offset,
              std::optional<std::string_view> ordering, std::int64_t dimensions, bool is_curands,
              const Job& job) {
             random::GeneratorOptions options{.seed = seed,
                                              .offset = offset,
                                              .dimensions = dimensions,
                                              .scramble = scramble_of(is_curands)};
             if (ordering) options.ordering = random::parse_ordering(*ordering);
             new (self) Stream(algorithm, options, job);
           })
      .def("settings",
           [](Stream& self) {
             const random::GeneratorOptions options = self.generator().options();
             nb::dict settings;
             settings["algorithm"] = to_string(self.generator().algorithm());
             settings["seed"] = options.seed;
             settings["offset"] = options.offset;
             settings["ordering"] = to_string(*options.ordering);
             settings["dimensions"] = options.dimensions;
             settings["device"] = self.generator().device().id();
             return settings;
           })
      .def("set_seed", [](Stream& self, std::uint64_t seed) { self.generator().set_seed(seed); })
      .def("set_offset", [](Stream& self, std::uint64_t n) { self.generator().set_offset(n); })
      .def("set_dimensions",
           [](Stream& self, std::int64_t n) { self.generator().set_dimensions(n); })
      .def("set_ordering",
           [](Stream& self, std::string_view name) {
             self.generator().set_ordering(random::parse_ordering(name));
           })
      .def("fill", [](Stream& self, DeviceArray& out,
                      const Distribution& distribution) { self.fill(out, distribution); })
      // A converted copy would be filled in place of the caller's array.
      .def("fill", [](Stream& self, nb::handle out, const Distribution& distribution) {
        WritableArray array;
        if (!nb::try_cast(out, array, false)) {
          throw InvalidArgument(
              "random: out cannot be written in place; use a writable, C-contiguous array");
        }
        self.fill(output_of(array), distribution);
      });
}

void bind_tables(nb::module_& m) {
  m.def("direction_vectors",
        [](bool is_wide, bool is_scrambled, bool is_curands, std::uint64_t seed) {
          using enum random::DirectionVectorSet;
          const random::ScrambleOptions options{scramble_of(is_curands), seed};
          return is_wide ? nb::cast(to_array(direction_vectors64(
                               is_scrambled ? scrambled_joe_kuo_64 : joe_kuo_64, options)))
                         : nb::cast(to_array(direction_vectors32(
                               is_scrambled ? scrambled_joe_kuo_32 : joe_kuo_32, options)));
        });
  m.def("scramble_constants", [](bool is_wide, bool is_curands, std::uint64_t seed) {
    const random::ScrambleOptions options{scramble_of(is_curands), seed};
    return is_wide ? nb::cast(to_array(scramble_constants64(options)))
                   : nb::cast(to_array(scramble_constants32(options)));
  });
}

}  // namespace

KALTA_BINDINGS(random, m) {
  nb::register_exception_translator(translate_random_error);
  bind_distributions(m);
  bind_memory(m);
  bind_generator(m);
  bind_tables(m);
  m.def("surrogates",
        [](SeriesView series, std::int64_t count, int method, std::uint64_t seed,
           std::optional<std::int64_t> block_length, int max_iterations, const Job& job) {
          const SurrogateOptions options{static_cast<SurrogateMethod>(method), seed, block_length,
                                         max_iterations};
          std::vector<double> rows = job.run([&](const Execution& execution) {
            std::vector<std::vector<double>> made = surrogates(series, count, options, execution);
            std::vector<double> joined;
            joined.reserve(count * series.size());
            for (std::vector<double>& row : made) {
              joined.insert(joined.end(), row.begin(), row.end());
              std::vector<double>().swap(row);
            }
            return joined;
          });
          return to_array(std::move(rows), {count, series.size()});
        });
}

}  // namespace kalta::python
