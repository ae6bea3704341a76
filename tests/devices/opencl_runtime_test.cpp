#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

#include "backend/memory.hpp"
#include "backend/opencl/runtime.hpp"
#include "embedded/runtime_test_source.hpp"
#include "support/devices.hpp"

namespace kalta::opencl {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(ContinuousIntegration, HasOpenCL) {
  if (std::getenv("CI") == nullptr) GTEST_SKIP() << "CI is not set";
  EXPECT_EQ(testing::why_absent("opencl:0/1"), "");
}

using OpenCLRuntime = testing::DeviceTest;

TEST_P(OpenCLRuntime, WritesFillsAndReadsRanges) {
  Buffer<double> buffer(device(), 4);
  buffer.fill(0.5);
  buffer.write(std::vector{1.0, 2.0}, 1);
  std::vector<double> tail(3);
  buffer.read(tail, 1);
  EXPECT_THAT(tail, ElementsAre(1.0, 2.0, 0.5));
  EXPECT_THROW(buffer.read(tail, 2), Error);
  EXPECT_THROW(buffer.write(tail, 5), Error);
}

TEST_P(OpenCLRuntime, CountsHeldAndPeakBytes) {
  detail::MemoryLedger& ledger = detail::memory_ledger(device());
  ledger.reset_peak();
  {
    Buffer<double> first(device(), 100);
    const Buffer<float> second(device(), 10);
    const Buffer<float> empty(device(), 0);
    first = Buffer<double>();
    EXPECT_EQ(ledger.held_bytes(), 40);
  }
  EXPECT_THROW(Buffer<char>(device(), std::size_t{1} << 60), DeviceError);
  EXPECT_THROW(Buffer<double>(device(), std::size_t{1} << 61), std::bad_alloc);
  EXPECT_EQ(ledger.held_bytes(), 0);
  EXPECT_EQ(ledger.peak_bytes(), 840);
}

TEST_P(OpenCLRuntime, PassesLocalMemory) {
  std::vector<int> values = {0, 1, 2, 3, 4, 5, 6, 7};
  Buffer<int> buffer(device(), values.size());
  buffer.write(values);
  const Kernel reverse(device(), embedded::runtime_test_source, "reverse_groups");
  reverse.launch({.groups = 2, .lanes = 4}, buffer, LocalMemory{4 * sizeof(int)});
  buffer.read(values);
  EXPECT_THAT(values, ElementsAre(3, 2, 1, 0, 7, 6, 5, 4));
}

TEST_P(OpenCLRuntime, ThreadsShareAKernel) {
  constexpr int launches = 200;
  const Kernel affine(device(), embedded::runtime_test_source, "affine");
  std::vector<std::jthread> threads;
  for (std::int64_t shift = 1; shift <= 4; ++shift) {
    threads.emplace_back([&, shift] {
      std::vector<double> values(8);
      Buffer<double> buffer(device(), values.size());
      buffer.fill(0);
      for (int i = 0; i < launches; ++i)
        affine.launch({.groups = 2, .lanes = 4}, buffer, 1.0, shift);
      buffer.read(values);
      EXPECT_THAT(values, Each(launches * shift));
    });
  }
}

TEST_P(OpenCLRuntime, ABuildErrorCarriesTheLog) {
  EXPECT_THAT([&] { Kernel(device(), "__kernel void k() { no_such_name = 1; }", "k"); },
              ThrowsMessage<DeviceError>(HasSubstr("no_such_name")));
}

KALTA_TEST_ON_DEVICES(OpenCLRuntime,
                      std::vector<std::string>{"opencl:0", "opencl:0/1", "opencl:1"});

}  // namespace
}  // namespace kalta::opencl
