#include <gmock/gmock.h>

#include "backend/choose.hpp"
#include "backend/cuda/runtime.hpp"
#include "backend/memory.hpp"
#include "small_job.hpp"
#include "support/devices.hpp"

namespace kalta::cuda {
namespace {

using ::testing::ElementsAre;
using ::testing::Property;
using ::testing::Throws;

TEST(CudaStatus, BecomesATypedError) {
  EXPECT_THAT([] { check(cudaErrorMemoryAllocation, "cudaMalloc"); },
              Throws<DeviceError>(Property(&DeviceError::code_name, "cudaErrorMemoryAllocation")));
}

using CudaRuntime = testing::DeviceTest;

TEST_P(CudaRuntime, WritesFillsAndReadsRanges) {
  const Stream stream(device());
  Buffer<double> buffer(device(), 5);
  std::vector<double> tail(4);
  for (const double value : {0.5, 0.0}) {
    buffer.fill(value, stream);
    buffer.write(std::vector{1.0, 2.0}, stream, 1);
    buffer.read(tail, stream, 1);
    EXPECT_THAT(tail, ElementsAre(1.0, 2.0, value, value));
  }
  EXPECT_THROW(buffer.read(tail, stream, 2), Error);
}

TEST_P(CudaRuntime, AFailedAllocationLeavesTheDeviceUsable) {
  EXPECT_THAT([] { Buffer<char>(device(), 2 * device().memory_bytes()); },
              Throws<DeviceError>(Property(&DeviceError::code, cudaErrorMemoryAllocation)));
  EXPECT_EQ(detail::memory_ledger(device()).held_bytes(), 0);
  EXPECT_TRUE(testing::computes(device()));
}

TEST_P(CudaRuntime, AutoPrefersItToOpenCLForALargeJob) {
  const backend::JobCost cost = {.cpu_seconds = 1e6, .gpu_seconds = 1};
  EXPECT_EQ(backend::choose_device("auto", cost).backend(), Backend::cuda);
}

KALTA_TEST_ON_DEVICES(CudaRuntime, std::vector<std::string>{"cuda:0"});

}  // namespace
}  // namespace kalta::cuda
