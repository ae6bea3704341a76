#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "backend/memory.hpp"
#include "backend/opencl/program_cache.hpp"
#include "backend/opencl/runtime.hpp"
#include "core/device_state.hpp"
#include "embedded/runtime_test_source.hpp"
#include "support/opencl_faults.hpp"

namespace kalta::opencl {
namespace {

using testing::Call;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::ThrowsMessage;

TEST(ContinuousIntegration, HasPoclAndALoaderWithLayers) {
  if (std::getenv("CI") == nullptr) GTEST_SKIP() << "CI is not set";
  EXPECT_EQ(testing::why_absent("opencl:0/1"), "");
  EXPECT_THAT(platforms(), Contains(Property(&Platform::name, "Portable Computing Language")));
  EXPECT_TRUE(testing::layer().is_loaded);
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

/// Allocates, builds, launches and reads. The answer is 7.
double small_job(const Device& device, const std::string& options = "") {
  std::vector<double> values(12);
  Buffer<double> buffer(device, values.size());
  buffer.fill(3);
  Kernel(device, embedded::runtime_test_source, "affine", options)
      .launch({.groups = 3, .lanes = 4}, buffer, 2.0, std::int64_t{1});
  buffer.read(values);
  EXPECT_THAT(values, Each(values.front()));
  return values.front();
}

class Layered : public ::testing::Test {
 protected:
  void SetUp() override { KALTA_SKIP_WITHOUT_LAYER(); }
  void TearDown() override { testing::layer().pretend_fission = false; }

  /// opencl:0 with no context or program yet.
  static Device cold_device() {
    const Device root = "opencl:0";
    return detail::DeviceState::wrap(
        {.info = root.info(), .opencl = std::make_shared<Runtime>(ComputeDevice(root))});
  }
};

TEST_F(Layered, AFailedCallGivesItsCodeAndLeaksNothing) {
  const int before = testing::layer().live_objects;
  for (const auto& [call, status] : {std::pair{Call::create_context, CL_OUT_OF_HOST_MEMORY},
                                     {Call::create_queue, CL_OUT_OF_RESOURCES},
                                     {Call::allocate, CL_MEM_OBJECT_ALLOCATION_FAILURE},
                                     {Call::build, CL_BUILD_PROGRAM_FAILURE},
                                     {Call::create_kernel, CL_OUT_OF_HOST_MEMORY},
                                     {Call::launch, CL_OUT_OF_RESOURCES},
                                     {Call::read, CL_OUT_OF_RESOURCES}}) {
    SCOPED_TRACE(static_cast<int>(call));
    {
      const Device device = cold_device();
      {
        const testing::OpenCLFault fault(call, 0, status);
        EXPECT_THAT([&] { small_job(device); },
                    ::testing::Throws<DeviceError>(Property(&DeviceError::code, status)));
      }
      EXPECT_EQ(detail::memory_ledger(device).held_bytes(), 0);
      EXPECT_EQ(small_job(device), 7) << "the device works again afterwards";
    }
    EXPECT_EQ(testing::layer().live_objects, before);
  }
}

TEST_F(Layered, LaunchesFailFromTheNthOn) {
  const testing::OpenCLFault fault(Call::launch, 2);
  EXPECT_EQ(small_job("opencl:0") + small_job("opencl:0"), 14);
  EXPECT_THAT([] { small_job("opencl:0"); },
              ThrowsMessage<DeviceError>(
                  HasSubstr("affine on opencl:0 failed with CL_OUT_OF_RESOURCES (-5)")));
  EXPECT_THROW(small_job("opencl:0"), DeviceError);
  EXPECT_EQ(fault.failures(), 2);
}

TEST_F(Layered, KernelsRunOnFissionSubDevices) {
  KALTA_SKIP_WITHOUT("opencl:0/1");
  const ComputeDevice root(Device("opencl:0"));
  testing::layer().pretend_fission = true;
  ASSERT_EQ(root.version(), (Version{1, 1}));
  const std::vector<ComputeDevice> parts = root.partition();
  ASSERT_EQ(std::ssize(parts), root.compute_units());
  const ComputeDevice& part = parts.back();
  EXPECT_EQ(part.partition_style(), Partition(Equally{1}));
  EXPECT_EQ(small_job(part.to_device()), 7);

  const int references = part.reference_count();
  {
    const ComputeDevice again(part.get(), Ownership::retain);
    EXPECT_EQ(again.parent(), root);
    EXPECT_EQ(part.reference_count(), references + 1);
  }
  EXPECT_EQ(part.reference_count(), references);
}

class ProgramCache : public Layered {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    setenv("KALTA_CACHE_DIR", folder_.c_str(), 1);
    Layered::SetUp();
  }
  void TearDown() override {
    unsetenv("KALTA_CACHE_DIR");
    std::filesystem::remove_all(folder_);
  }

  static bool compiles(const std::string& options = "") {
    const int before = testing::layer().programs_from_source;
    EXPECT_EQ(small_job(cold_device(), options), 7);
    return testing::layer().programs_from_source > before;
  }

  [[nodiscard]] std::filesystem::path only_file() const {
    const std::vector<std::filesystem::path> files(
        std::filesystem::directory_iterator(folder_ + "/opencl"), {});
    EXPECT_EQ(files.size(), 1);
    return files.at(0);
  }

  std::string folder_ = ::testing::TempDir() + "kalta-cache-XXXXXX";
};

TEST_F(ProgramCache, ServesTheSameProgramAndReplacesADamagedOne) {
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  std::filesystem::resize_file(only_file(), std::filesystem::file_size(only_file()) - 100);
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  EXPECT_TRUE(compiles("-DOTHER_OPTIONS"));
}

TEST_F(ProgramCache, NoticesAChangeToAnyByte) {
  const std::string binary("bin\0\nary", 8);
  store_binary("key\n", binary);
  ASSERT_EQ(load_binary("key\n"), binary);
  for (std::size_t at = 0; at < std::filesystem::file_size(only_file()); ++at) {
    store_binary("key\n", binary);
    std::fstream(only_file()).seekp(static_cast<std::streamoff>(at)).put('~');
    EXPECT_EQ(load_binary("key\n"), std::nullopt) << at;
  }
  std::filesystem::resize_file(only_file(), 0);
  EXPECT_EQ(load_binary("key\n"), std::nullopt);
}

TEST_F(ProgramCache, IsNotNeeded) {
  std::ofstream(folder_ + "/file") << "in the way";
  for (const std::string& place : {std::string(), folder_ + "/file"}) {
    setenv("KALTA_CACHE_DIR", place.c_str(), 1);
    EXPECT_TRUE(compiles());
    EXPECT_TRUE(compiles());
  }
}

}  // namespace
}  // namespace kalta::opencl
