/* One program for both libraries: it passes whether linked against libcurand or libkalta_curand.
 * With the argument "device" it uses device generators, which write to pinned host memory. */

#include <curand.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1000002, SKIPPED = 77 };

static int failures = 0;
static int on_device = 0;
static void* memory;

#define CHECK(condition) \
  ((condition) ? 0 : (++failures, printf("line %d: %s\n", __LINE__, #condition)))
#define SUCCEEDS(call) CHECK((call) == CURAND_STATUS_SUCCESS && finish())

#if KALTA_HAS_CUDA
static int finish(void) { return !on_device || cudaDeviceSynchronize() == cudaSuccess; }
static int allocate(size_t bytes) {
  return on_device ? cudaMallocHost(&memory, bytes) == cudaSuccess
                   : (memory = malloc(bytes)) != NULL;
}
#else
static int finish(void) { return 1; }
static int allocate(size_t bytes) { return !on_device && (memory = malloc(bytes)) != NULL; }
#endif

static curandGenerator_t create(curandRngType_t type) {
  curandGenerator_t generator = NULL;
  SUCCEEDS(on_device ? curandCreateGenerator(&generator, type)
                     : curandCreateGeneratorHost(&generator, type));
  return generator;
}

static void check_words(curandRngType_t type, curandOrdering_t ordering, unsigned first,
                        unsigned millionth) {
  unsigned* words = memory;
  curandGenerator_t generator = create(type);
  SUCCEEDS(curandSetPseudoRandomGeneratorSeed(generator, 1234));
  SUCCEEDS(curandSetGeneratorOrdering(generator, ordering));
  SUCCEEDS(curandGenerate(generator, words, SIZE));
  CHECK(words[0] == first && words[1000000] == millionth);
  SUCCEEDS(curandDestroyGenerator(generator));
}

#define CHECK_MEAN(type, call, mean)                                \
  do {                                                              \
    double sum = 0;                                                 \
    SUCCEEDS(call);                                                 \
    for (int i = 0; i < SIZE; ++i) sum += ((const type*)memory)[i]; \
    CHECK(fabs(sum / SIZE / (mean)-1) < 0.005);                     \
  } while (0)

static void check_distributions(curandRngType_t type) {
  curandGenerator_t generator = create(type);
#if KALTA_HAS_CUDA
  cudaStream_t stream = NULL;
  CHECK(!on_device || cudaStreamCreate(&stream) == cudaSuccess);
  SUCCEEDS(curandSetStream(generator, stream));
#endif
  CHECK_MEAN(float, curandGenerateUniform(generator, memory, SIZE), 0.5);
  CHECK_MEAN(double, curandGenerateUniformDouble(generator, memory, SIZE), 0.5);
  CHECK_MEAN(float, curandGenerateNormal(generator, memory, SIZE, 3, -2), 3);
  CHECK_MEAN(double, curandGenerateNormalDouble(generator, memory, SIZE, 3, 2), 3);
  CHECK_MEAN(float, curandGenerateLogNormal(generator, memory, SIZE, 1, 0.5f), exp(1.125));
  CHECK_MEAN(double, curandGenerateLogNormalDouble(generator, memory, SIZE, 1, 0.5), exp(1.125));
  CHECK_MEAN(unsigned, curandGeneratePoisson(generator, memory, SIZE, 7.5), 7.5);
  SUCCEEDS(curandDestroyGenerator(generator));
}

static void check_quirks(void) {
  unsigned* words = memory;
  curandGenerator_t generator = create(CURAND_RNG_PSEUDO_XORWOW);
  CHECK(curandGenerateNormal(generator, memory, 3, 0, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  SUCCEEDS(curandDestroyGenerator(generator));

  generator = create(CURAND_RNG_PSEUDO_PHILOX4_32_10);
  SUCCEEDS(curandGenerateNormal(generator, memory, 3, 0, 1));
  SUCCEEDS(curandSetGeneratorOffset(generator, 0));
  CHECK(curandGenerateLongLong(generator, memory, 1) == CURAND_STATUS_TYPE_ERROR);
  CHECK(curandGeneratePoisson(generator, memory, 1, -1) == CURAND_STATUS_OUT_OF_RANGE);
  CHECK(curandGenerate(NULL, memory, 1) == CURAND_STATUS_NOT_INITIALIZED);
  CHECK(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_SEEDED) ==
        CURAND_STATUS_OUT_OF_RANGE);
  if (!on_device) {
    SUCCEEDS(curandGeneratePoisson(generator, memory, 0, -1));
    /* A new seed does not rewind: after 40 outputs, it resumes at the tenth. */
    SUCCEEDS(curandGenerate(generator, words, 40));
    SUCCEEDS(curandSetPseudoRandomGeneratorSeed(generator, 5));
    SUCCEEDS(curandGenerate(generator, words + 11, 1));
    SUCCEEDS(curandSetGeneratorOffset(generator, 0));
    SUCCEEDS(curandGenerate(generator, words, 11));
    CHECK(words[10] == words[11]);
  }
  CHECK(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DYNAMIC) ==
        (on_device ? CURAND_STATUS_SUCCESS : CURAND_STATUS_OUT_OF_RANGE));
  SUCCEEDS(curandDestroyGenerator(generator));
}

static void check_sobol(void) {
  const unsigned long long* points = memory;
  curandDirectionVectors64_t* vectors = NULL;
  curandGenerator_t generator = create(CURAND_RNG_QUASI_SOBOL64);
  SUCCEEDS(curandGetDirectionVectors64(&vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
  SUCCEEDS(curandSetQuasiRandomGeneratorDimensions(generator, 20000));
  SUCCEEDS(curandSetGeneratorOffset(generator, (1ULL << 31) - 1));
  CHECK(curandGenerateLongLong(generator, memory, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  SUCCEEDS(curandGenerateLongLong(generator, memory, 20000));
  CHECK(points[19999] == vectors[19999][30]);
  SUCCEEDS(curandDestroyGenerator(generator));
}

int main(int argc, char** argv) {
  int version = 0;
  on_device = argc > 1 && strcmp(argv[1], "device") == 0;
  if (!allocate(SIZE * sizeof(double))) return SKIPPED;
  SUCCEEDS(curandGetVersion(&version));
  CHECK(version / 1000 == 10);
  check_words(CURAND_RNG_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DEFAULT, 0x253d5e15, 0xcb06cda0);
  check_words(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_LEGACY, 0xc96891f0, 0x058180f2);
  check_words(CURAND_RNG_PSEUDO_MTGP32, CURAND_ORDERING_PSEUDO_LEGACY, 0x95130d0d, 0x6b4601af);
  check_words(CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_ORDERING_PSEUDO_BEST, 0x2090b348, 0x1a0aae71);
  check_distributions(CURAND_RNG_PSEUDO_XORWOW);
  check_distributions(CURAND_RNG_QUASI_DEFAULT);
  check_quirks();
  check_sobol();
  printf("%d failures\n", failures);
  return failures != 0;
}
