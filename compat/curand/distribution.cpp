// Poisson distributions in device memory, for kernels that call cuRAND's curand_discrete.

#include <cmath>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>

#include "boundary.hpp"
#include "cuda.hpp"

using namespace kalta;
using curand::require;

namespace {

// The layouts that curand_discrete reads. It does not read the fields marked unused.

struct Histogram {
  const double* thresholds;
  const void* unused_1;
  const unsigned* aliases;
  const void* unused_2[2];
};

struct ShiftedHistogram {
  const Histogram* histogram;
  const void* unused_1;
  unsigned first;
  unsigned size;
  unsigned unused_2;
};

struct Discrete {
  const void* unused_1;
  const ShiftedHistogram* table;
  const void* unused_2;
  double stddev;
  double mean;
  curandMethod_t method;
  unsigned unused_3;
};

/// The memory behind each handle.
struct Registry {
  std::mutex mutex;
  std::map<const void*, std::vector<random::DeviceArray>> parts;
};

/// Never destroyed, as CUDA may have shut down by then.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

/// The device memory of one distribution in the making.
struct Parts {
  template <class T>
  T* upload(const T* values, std::size_t count = 1) {
    const std::size_t bytes = count * sizeof(T);
    void* memory = arrays.emplace_back(bytes, DType::uint8, device).data();
    require(curand::copy_to_cuda(memory, values, bytes), CURAND_STATUS_LAUNCH_FAILURE);
    return static_cast<T*>(memory);
  }

  Device device;
  std::vector<random::DeviceArray> arrays;
};

const ShiftedHistogram* upload_table(double lambda, Parts& parts) {
  auto [first, thresholds, aliases] = random::poisson_alias_table(lambda);
  const auto size = static_cast<unsigned>(thresholds.size());
  // A uniform of exactly 1 reads one cell past the end.
  thresholds.push_back(thresholds.back());
  aliases.push_back(aliases.back());
  const Histogram histogram{.thresholds = parts.upload(thresholds.data(), thresholds.size()),
                            .aliases = parts.upload(aliases.data(), aliases.size())};
  const ShiftedHistogram shifted{
      .histogram = parts.upload(&histogram), .first = first, .size = size};
  return parts.upload(&shifted);
}

}  // namespace

curandStatus_t curandCreatePoissonDistribution(double lambda,
                                               curandDiscreteDistribution_t* distribution) {
  return curand::guarded([&] {
    const std::optional<int> ordinal = curand::current_cuda_device();
    require(ordinal.has_value(), CURAND_STATUS_PREEXISTING_FAILURE);
    require(distribution != nullptr, CURAND_STATUS_NOT_INITIALIZED);
    require(lambda > 0 && lambda <= random::max_lambda, CURAND_STATUS_OUT_OF_RANGE);

    Parts parts{.device = "cuda:" + std::to_string(*ordinal)};
    const bool has_table = lambda < 2000;
    const Discrete discrete{.table = has_table ? upload_table(lambda, parts) : nullptr,
                            .stddev = std::sqrt(lambda),
                            .mean = lambda,
                            .method = has_table ? CURAND_M2 : CURAND_DISCRETE_GAUSS};
    void* handle = parts.upload(&discrete);
    const std::scoped_lock lock(registry().mutex);
    registry().parts.emplace(handle, std::move(parts.arrays));
    *distribution = static_cast<curandDiscreteDistribution_t>(handle);
  });
}

curandStatus_t curandDestroyDistribution(curandDiscreteDistribution_t distribution) {
  return curand::guarded([&] {
    const std::scoped_lock lock(registry().mutex);
    require(registry().parts.erase(distribution) == 1, CURAND_STATUS_NOT_INITIALIZED);
  });
}
