// cuRAND's generators on top of Kalta's. The quirks live here: setters that do not rewind, counts
// that must be even, and empty calls that check nothing.

#include <limits>
#include <string>

#include "boundary.hpp"
#include "cuda.hpp"

using namespace kalta;
using curand::require;
using random::Algorithm;

struct curandGenerator_st {
 public:
  curandGenerator_st(curandRngType_t type, const Device& device)
      : is_test_(type == CURAND_RNG_TEST),
        is_host_(device.backend() == Backend::cpu),
        generator_(is_test_ ? Algorithm::philox : static_cast<Algorithm>(type),
                   {.scramble = curand::chosen_scramble(), .check_moments = false},
                   {.device = device}),
        ordering_(*generator_.options().ordering) {}

  void set_stream(cudaStream_t stream) { stream_ = stream; }

  void set_seed(std::uint64_t seed) {
    require(!is_sobol(), CURAND_STATUS_TYPE_ERROR);
    if (seed == generator_.options().seed) return;
    generator_.set_seed(seed);
    resume();
  }

  void set_offset(std::uint64_t offset) {
    generator_.set_offset(offset);
    resume_offset_ = offset;
    philox_place_ = offset % 4;
  }

  void set_ordering(random::Ordering ordering) {
    require(!is_host_ || ordering != random::Ordering::dynamic, CURAND_STATUS_OUT_OF_RANGE);
    if (ordering == ordering_) return;
    // Only on a device does MT19937 take BEST, which is its one layout again.
    const bool is_alias = !is_host_ && generator_.algorithm() == Algorithm::mt19937 &&
                          ordering == random::Ordering::best;
    generator_.set_ordering(is_alias ? random::Ordering::pseudo_default : ordering);
    ordering_ = ordering;
    resume();
  }

  void set_dimensions(unsigned dimensions) {
    generator_.set_dimensions(dimensions);
    resume();
  }

  void generate_seeds() {
    if (is_sobol()) return;
    generator_.set_seed(generator_.options().seed);
    resume();
  }

  template <class T>
  void generate(T* out, std::size_t count, const random::Distribution& distribution) {
    if (count == 0) return;
    require(!is_test_, CURAND_STATUS_INTERNAL_ERROR);
    require(count <= std::numeric_limits<std::int64_t>::max(), CURAND_STATUS_OUT_OF_RANGE);
    const Algorithm algorithm = generator_.algorithm();
    const bool in_pairs = (algorithm == Algorithm::xorwow || algorithm == Algorithm::mrg32k3a) &&
                          (std::holds_alternative<random::Normal>(distribution) ||
                           std::holds_alternative<random::LogNormal>(distribution));
    require(!in_pairs || count % 2 == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE);

    // cuRAND's host generator, unlike its device one, starts each call within the first 2^32
    // points.
    if (is_host_ && algorithm == Algorithm::scrambled_sobol64) {
      set_offset(resume_offset_ % (std::uint64_t{1} << 32));
    }

    const auto size = static_cast<std::int64_t>(count);
    generator_.fill(is_host_ ? random::Output(out, dtype_of<T>(), size)
                             : random::Output::cuda(out, dtype_of<T>(), size, stream_),
                    distribution);

    if (algorithm == Algorithm::philox) {
      resume_offset_ += (philox_place_ + count) / 4;
      philox_place_ = (philox_place_ + count) % 4;
    } else {
      resume_offset_ += count / (in_pairs ? 2 : generator_.options().dimensions);
    }
  }

 private:
  [[nodiscard]] bool is_sobol() const { return generator_.algorithm() >= Algorithm::sobol32; }

  [[nodiscard]] bool is_twister() const {
    return generator_.algorithm() == Algorithm::mtgp32 ||
           generator_.algorithm() == Algorithm::mt19937;
  }

  /// Kalta's setters go back to the offset. cuRAND's carry on, where the generator has one.
  void resume() {
    if (is_twister()) return;
    if (resume_offset_ == 0) {
      // Philox keeps its place within the very first block.
      generator_.set_offset(philox_place_);
    } else {
      set_offset(resume_offset_);
    }
  }

  /// cuRAND creates its undocumented test generator, but what that makes is not reproduced.
  bool is_test_;
  bool is_host_;
  random::Generator generator_;
  random::Ordering ordering_;
  cudaStream_t stream_ = nullptr;
  /// The last offset set, plus the items since: outputs, Box-Muller pairs, Sobol points or, oddly,
  /// Philox's blocks of four.
  std::uint64_t resume_offset_ = 0;
  std::uint64_t philox_place_ = 0;
};

namespace {

template <class Call>
curandStatus_t with(curandGenerator_t generator, Call call) noexcept {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  return curand::guarded([&] { call(*generator); });
}

template <class T>
curandStatus_t generate(curandGenerator_t generator, T* out, std::size_t count,
                        const random::Distribution& distribution) noexcept {
  return with(generator, [&](auto& self) { self.generate(out, count, distribution); });
}

}  // namespace

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return curand::guarded([&] {
    require(generator != nullptr, CURAND_STATUS_OUT_OF_RANGE);
    const std::optional<int> ordinal = curand::current_cuda_device();
    require(ordinal.has_value(), CURAND_STATUS_INITIALIZATION_FAILED);
    *generator = new curandGenerator_st(type, "cuda:" + std::to_string(*ordinal));
  });
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return curand::guarded([&] {
    require(generator != nullptr, CURAND_STATUS_OUT_OF_RANGE);
    *generator = new curandGenerator_st(type, "cpu");
  });
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return with(generator, [](auto& self) { delete &self; });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return with(generator, [&](auto& self) { self.set_stream(stream); });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
  return with(generator, [&](auto& self) { self.set_seed(seed); });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return with(generator, [&](auto& self) { self.set_offset(offset); });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  return with(generator,
              [&](auto& self) { self.set_ordering(static_cast<random::Ordering>(ordering)); });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned int dimensions) {
  return with(generator, [&](auto& self) { self.set_dimensions(dimensions); });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return with(generator, [](auto& self) { self.generate_seeds(); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned int* out, size_t count) {
  return generate(generator, out, count, random::Bits{});
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* out,
                                      size_t count) {
  return generate(generator, out, count, random::Bits{});
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out, size_t count) {
  return generate(generator, out, count, random::Uniform{});
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out, size_t count) {
  return generate(generator, out, count, random::Uniform{});
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* out, size_t count,
                                    float mean, float stddev) {
  return generate(generator, out, count, random::Normal{mean, stddev});
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* out, size_t count,
                                          double mean, double stddev) {
  return generate(generator, out, count, random::Normal{mean, stddev});
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* out, size_t count,
                                       float mean, float stddev) {
  return generate(generator, out, count, random::LogNormal{mean, stddev});
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* out, size_t count,
                                             double mean, double stddev) {
  return generate(generator, out, count, random::LogNormal{mean, stddev});
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned int* out, size_t count,
                                     double lambda) {
  return generate(generator, out, count, random::Poisson{lambda});
}

// cuRAND keeps this for its own use, and its host generators give this status for most methods.
curandStatus_t curandGeneratePoissonMethod(curandGenerator_t generator, unsigned int* /*out*/,
                                           size_t count, double /*lambda*/,
                                           curandMethod_t /*method*/) {
  return with(generator,
              [&](auto& /*self*/) { require(count == 0, CURAND_STATUS_INTERNAL_ERROR); });
}
