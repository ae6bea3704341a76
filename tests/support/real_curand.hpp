#pragma once

// NVIDIA's own library, opened at run time from KALTA_REAL_CURAND, which the build sets if it finds
// one, or else from the loader's path.

#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "kalta/random.hpp"

namespace kalta::testing {

class RealCurand {
 public:
  static bool is_present() { return library() != nullptr; }

  /// Calls the function "curand<name>", and throws unless it succeeds. The arguments must have the
  /// sizes of its parameters.
  template <class... Arguments>
  static void call(const std::string& name, Arguments... arguments) {
    const auto function =
        reinterpret_cast<int (*)(Arguments...)>(dlsym(library(), ("curand" + name).c_str()));
    if (const int status = function(arguments...); status != 0) {
      throw std::runtime_error("curand" + name + " gave status " + std::to_string(status));
    }
  }

  RealCurand(random::Algorithm algorithm, const random::GeneratorOptions& options,
             bool on_device = false) {
    call(on_device ? "CreateGenerator" : "CreateGeneratorHost", &handle_, algorithm);
    if (options.seed != 0) call("SetPseudoRandomGeneratorSeed", handle_, options.seed);
    if (options.ordering) call("SetGeneratorOrdering", handle_, *options.ordering);
    if (options.dimensions != 1) {
      call("SetQuasiRandomGeneratorDimensions", handle_, static_cast<unsigned>(options.dimensions));
    }
    if (options.offset != 0) call("SetGeneratorOffset", handle_, options.offset);
  }
  RealCurand(const RealCurand&) = delete;
  RealCurand& operator=(const RealCurand&) = delete;
  ~RealCurand() { call("DestroyGenerator", handle_); }

  void fill(const random::Output& output, const random::Distribution& distribution) {
    const auto generate = [&](const std::string& name, auto... parameters) {
      call("Generate" + name + (output.dtype() == DType::float64 ? "Double" : ""), handle_,
           output.data(), output.size(), parameters...);
    };
    const auto with_moments = [&](const std::string& name, double mean, double stddev) {
      if (output.dtype() == DType::float64) return generate(name, mean, stddev);
      generate(name, static_cast<float>(mean), static_cast<float>(stddev));
    };
    if (const auto* normal = std::get_if<random::Normal>(&distribution)) {
      with_moments("Normal", normal->mean, normal->stddev);
    } else if (const auto* lognormal = std::get_if<random::LogNormal>(&distribution)) {
      with_moments("LogNormal", lognormal->mean, lognormal->stddev);
    } else if (const auto* poisson = std::get_if<random::Poisson>(&distribution)) {
      generate("Poisson", poisson->lambda);
    } else if (std::holds_alternative<random::Uniform>(distribution)) {
      generate("Uniform");
    } else {
      generate(output.dtype() == DType::uint64 ? "LongLong" : "");
    }
  }

 private:
  static void* library() {
    static void* const handle = [] {
      // An empty name would open the program itself.
      void* found = *KALTA_REAL_CURAND == '\0' ? nullptr : dlopen(KALTA_REAL_CURAND, RTLD_LAZY);
      return found != nullptr ? found : dlopen("libcurand.so.10", RTLD_LAZY);
    }();
    return handle;
  }

  void* handle_ = nullptr;
};

}  // namespace kalta::testing
