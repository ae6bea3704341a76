// The same bytes from every device and every way of splitting the work, and device memory.

#include <thread>

#include "backend/memory.hpp"
#include "random/calls.hpp"
#include "support/devices.hpp"

#if KALTA_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace kalta::testing {
namespace {

const Execution one_thread{.device = "cpu", .threads = 1};

/// Runs `test(on the device, on one thread of the CPU)`.
template <class Test>
void with_twins(const Layout& layout, const Device& device, Test test,
                std::int64_t dimensions = 1) {
  SCOPED_TRACE(layout.name());
  const GeneratorOptions options{.seed = layout.has_seed() ? 5U : 0U,
                                 .offset = layout.has_offset() ? 777U : 0U,
                                 .ordering = layout.ordering,
                                 .dimensions = layout.is_sobol() ? dimensions : 1};
  Generator generator(layout.algorithm, options, {.device = device});
  Generator twin(layout.algorithm, options, one_thread);
  test(generator, twin);
}

/// One layout for each set of kernels. Those with few lanes need the most jumps.
const Layout kernel_layouts[] = {{Algorithm::xorwow, Ordering::pseudo_default},
                                 {Algorithm::mrg32k3a, Ordering::legacy},
                                 {Algorithm::mtgp32, Ordering::pseudo_default},
                                 {Algorithm::mt19937, Ordering::pseudo_default},
                                 {Algorithm::philox, Ordering::dynamic},
                                 {Algorithm::sobol32, Ordering::quasi_default},
                                 {Algorithm::scrambled_sobol64, Ordering::quasi_default}};

using Streams = DeviceTest;

TEST_P(Streams, LongCallsEqualThoseOfOneThread) {
  // Enough for a lane's pairs to be cut into stretches, and so for each kernel to jump.
  const std::int64_t count = device().is_gpu() ? 9000001 : 2200001;
  for (const Layout& layout : kernel_layouts) {
    with_twins(layout, device(), [&](Generator& generator, Generator& twin) {
      std::vector<Call> calls = every_call(generator, count);
      // Again, now that some lanes have a normal saved.
      calls.push_back(calls.back());
      calls.push_back(calls.front());
      for (const Call& call : calls) {
        EXPECT_TRUE(same_words(draw(generator, call), draw(twin, call)))
            << "distribution " << call.distribution.index() << ", width " << call.width();
      }
    });
  }
}

TEST_P(Streams, DeviceMemoryGetsTheSameValues) {
  for (const Layout& layout : kernel_layouts) {
    if (layout.algorithm == Algorithm::mt19937 && !device().is_gpu()) continue;  // Slow to seed.
    with_twins(
        layout, device(),
        [&](Generator& generator, Generator& twin) {
          for (const std::int64_t count : {7, 70007, 0, 7000}) {
            const DeviceArray floats = generator.generate(count, DType::float32, Normal{1, 2});
            EXPECT_EQ(floats.device(), device());
            EXPECT_TRUE(floats.to_vector<float>() == twin.normal<float>(count, 1, 2));
            const DeviceArray doubles = generator.generate(count, DType::float64, Uniform{});
            EXPECT_TRUE(doubles.to_vector<double>() == twin.uniform(count));
          }
        },
        7);
  }
}

TEST_P(Streams, AUniformOfOneGivesANormalOfZero) {
  // With this seed, every draw is the largest there is.
  Generator generator(Algorithm::mrg32k3a, {.seed = 0xaaaaaaaa55555555}, {.device = device()});
  EXPECT_EQ(generator.uniform<float>(2), std::vector<float>(2, 1));
  EXPECT_EQ(generator.normal<float>(2), std::vector<float>(2, 0));
}

TEST_P(Streams, SettersRestartTheStream) {
  Generator generator(Algorithm::xorwow, {.offset = 9}, {.device = device()});
  const auto expect_start = [&](const GeneratorOptions& options) {
    EXPECT_EQ(generator.normal(5), Generator(Algorithm::xorwow, options, one_thread).normal(5));
  };
  expect_start({.offset = 9});
  generator.set_seed(0);
  expect_start({.offset = 9});
  generator.set_seed(3);
  expect_start({.seed = 3, .offset = 9});
  generator.set_ordering(Ordering::dynamic);
  generator.set_offset(50000);
  expect_start({.seed = 3, .offset = 50000, .ordering = Ordering::dynamic});

  generator = Generator(Algorithm::scrambled_sobol32, {.offset = 4}, {.device = device()});
  static_cast<void>(generator.bits(3));
  generator.set_dimensions(20000);
  generator.set_seed(1);
  const Words words = generator.bits(40000);
  EXPECT_TRUE(same_words(
      words, Generator("scrambled_sobol32", generator.options(), one_thread).bits(40000)));
  generator.set_offset(4);
  EXPECT_TRUE(same_words(generator.bits(40000), words));
}

TEST_P(Streams, ARefusedAllocationLeavesTheStream) {
  Generator generator(Algorithm::philox, {}, {.device = device()});
  for (const std::int64_t count : {std::int64_t{1} << 44, INT64_MAX}) {
    try {
      static_cast<void>(generator.generate(count, DType::float64, Uniform{}));
      FAIL() << count << " values were allocated";
    } catch (const StatusError& error) {
      EXPECT_EQ(error.status(), Status::allocation_failed);
    }
  }
  EXPECT_EQ(generator.bits(9), Generator(Algorithm::philox, {}, one_thread).bits(9));
}

KALTA_TEST_ON_DEVICES(Streams, std::vector<std::string>{"cpu", "cuda:0", "opencl:0", "opencl:1"});

using Accelerator = DeviceTest;

TEST_P(Accelerator, HostOutputKeepsToTheMemoryBudget) {
  set_memory_budget_gb(0.002);
  kalta::detail::memory_ledger(device()).reset_peak();
  // Sobol's pieces are several dimensions, and then parts of one.
  for (const std::int64_t dimensions : {1000, 2}) {
    for (const Layout& layout : {kernel_layouts[0], kernel_layouts[2], kernel_layouts[5]}) {
      with_twins(
          layout, device(),
          [](Generator& generator, Generator& twin) {
            EXPECT_TRUE(generator.normal<float>(1001000) == twin.normal<float>(1001000));
          },
          dimensions);
    }
  }
  set_memory_budget_gb(0);
  EXPECT_LE(kalta::detail::memory_ledger(device()).peak_bytes(), 2000000);
}

TEST_P(Accelerator, AnotherDevicesMemoryIsRefused) {
  DeviceArray array(8, DType::float32, device());
  EXPECT_THROW(Generator(Algorithm::philox, {}, one_thread).fill(array, Uniform{}), StatusError);
  Generator generator(Algorithm::philox, {}, {.device = device()});
  if (device().backend() == Backend::opencl) {
    EXPECT_THROW(generator.fill(Output::opencl(array.data(), DType::float32, 9), Uniform{}),
                 StatusError);
    EXPECT_THROW(generator.fill(Output::cuda(array.data(), DType::float32, 8), Uniform{}),
                 StatusError);
  } else {
    EXPECT_THROW(generator.fill(Output::opencl(array.data(), DType::float32, 8), Uniform{}),
                 StatusError);
  }
  EXPECT_EQ(generator.bits(9), Generator(Algorithm::philox, {}, one_thread).bits(9));
}

KALTA_TEST_ON_DEVICES(Accelerator,
                      std::vector<std::string>{"cuda:0", "opencl:0", "opencl:0/1", "opencl:1"});

using Gpu = DeviceTest;

TEST_P(Gpu, CallsOfSeveralLaunchesAreRight) {
  if (!device().is_gpu() || device().memory_bytes() < 20e9) GTEST_SKIP() << "it needs a large GPU";
  constexpr std::int64_t count = (std::int64_t{1} << 29) + 12345;
  for (const Layout& layout : kernel_layouts) {
    Generator generator(layout.algorithm, {}, {.device = device()});
    Generator twin(layout.algorithm, {}, {.device = "cpu"});
    // XORWOW's doubles take the most draws. The next values depend on every lane's progress.
    static_cast<void>(generator.generate(count, DType::float64, Uniform{}));
    static_cast<void>(twin.generate(count, DType::float64, Uniform{}));
    EXPECT_TRUE(generator.uniform(200000) == twin.uniform(200000)) << layout.name();
  }
}

KALTA_TEST_ON_DEVICES(Gpu, std::vector<std::string>{"cuda:0", "opencl:0", "opencl:1"});

#if KALTA_HAS_CUDA
TEST(CudaStreams, CallsKeepTheirOrderAcrossStreams) {
  KALTA_SKIP_WITHOUT("cuda:0");
  constexpr std::int64_t part = 3000001;
  const DeviceArray array(8 * part, DType::float32, "cuda:0");
  Generator generator(Algorithm::mtgp32, {}, {.device = "cuda:0"});
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (std::int64_t i = 0; i < 8; ++i) {
    float* first = static_cast<float*>(array.data()) + i * part;
    generator.fill(Output::cuda(first, DType::float32, part, streams[i % 2]), Normal{});
  }
  ASSERT_EQ(cudaStreamSynchronize(streams[1]), cudaSuccess);
  EXPECT_TRUE(array.to_vector<float>() ==
              Generator(Algorithm::mtgp32, {}, one_thread).normal<float>(8 * part));
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
}
#endif

TEST(SharedGenerator, ThreadsTakeTurns) {
  Generator generator(Algorithm::xorwow, {}, one_thread);
  std::vector<Words> parts(4);
  {
    std::vector<std::jthread> threads;
    for (Words& part : parts) threads.emplace_back([&] { part = generator.bits(100001); });
  }
  Generator twin(Algorithm::xorwow, {}, one_thread);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(std::ranges::count(parts, twin.bits(100001)), 1);
}

}  // namespace
}  // namespace kalta::testing
