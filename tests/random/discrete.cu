// A kernel built on NVIDIA's device API, sampling from libkalta_curand's Poisson distributions.

#include <curand_kernel.h>

#include <cmath>
#include <cstdio>

constexpr int samples = 1 << 16;

__global__ void sample(curandDiscreteDistribution_t distribution, unsigned* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  curandStatePhilox4_32_10_t state;
  curand_init(1, i, 0, &state);
  out[i] = curand_discrete(&state, distribution);
}

int main() {
  unsigned* out = nullptr;
  if (cudaMallocHost(&out, samples * sizeof(unsigned)) != cudaSuccess) return 77;
  for (const double lambda : {0.5, 900.0, 50000.0}) {
    curandDiscreteDistribution_t distribution = nullptr;
    if (curandCreatePoissonDistribution(lambda, &distribution) != CURAND_STATUS_SUCCESS) return 1;
    sample<<<samples / 256, 256>>>(distribution, out);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    double squares = 0;
    for (int i = 0; i < samples; ++i) squares += (out[i] - lambda) * (out[i] - lambda);
    std::printf("lambda %g, variance %g\n", lambda, squares / samples);
    if (std::abs(squares / samples / lambda - 1) > 0.04) return 1;
    if (curandDestroyDistribution(distribution) != CURAND_STATUS_SUCCESS) return 1;
  }
  return 0;
}
