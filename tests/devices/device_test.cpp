#include <gmock/gmock.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sched.h>

#include <cmath>
#include <filesystem>
#include <thread>

#include "backend/cpu/devices.hpp"
#include "kalta/opencl.hpp"
#include "kalta/version.hpp"
#include "runtime/arena.hpp"
#include "small_job.hpp"
#include "support/devices.hpp"

namespace kalta {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(DeviceId, IsReadLeniently) {
  EXPECT_EQ(Device(" CPU ").id(), "cpu");
  EXPECT_EQ(Device("cpu:0/01").id(), "cpu/1");
  EXPECT_TRUE(Device("Auto").is_auto());
  const Device list = "cpu/1, cpu";
  EXPECT_EQ(list.id(), "cpu/1,cpu");
  EXPECT_EQ(list.backend(), Backend::cpu);
  EXPECT_THAT(list.members(), ElementsAre(Device("cpu/1"), Device("cpu")));
}

TEST(DeviceId, IsRefusedWithTheReason) {
  for (const char* id : {"", "gpu", "cpu/", "cpu/-1", "cpu/1x", "cpu:1", "cpu,", "cpu@0", "auto/1",
                         "cuda:", "cuda:99999999999", "opencl:0/1@0"}) {
    EXPECT_THAT(testing::why_absent(id), HasSubstr("not a device id; use auto, cpu")) << id;
  }
  EXPECT_THAT(testing::why_absent("cpu/0"), HasSubstr("use 1 or more"));
  EXPECT_THAT(testing::why_absent("cpu/99999"), HasSubstr("but the device has"));
  EXPECT_THAT(testing::why_absent("cpu/1@2147483647"), HasSubstr("no compute unit"));
  EXPECT_THAT(testing::why_absent("cuda:0/2"),
              HasSubstr(KALTA_HAS_CUDA ? "CUDA devices have no parts" : "has no CUDA"));
  EXPECT_THAT(testing::why_absent("cuda:99"), HasSubstr("'cuda:99' is unavailable: "));
  EXPECT_THAT(testing::why_absent("opencl:99"), HasSubstr("'opencl:99' is unavailable: "));
  EXPECT_THAT([] { Device("cpu,cpu"); }, ThrowsMessage<InvalidArgument>(HasSubstr("twice")));
  EXPECT_THAT([] { Device("cpu,auto"); }, ThrowsMessage<InvalidArgument>(HasSubstr("auto cannot")));
  EXPECT_THROW(Device::join({}), InvalidArgument);
}

class Control : public ::testing::Test {
  void TearDown() override { set_device(before_); }
  Device before_;
};

TEST_F(Control, ListsAndSelectsBackEnds) {
  const std::vector<Backend> available = available_backends();
  EXPECT_EQ(available.at(0), Backend::cpu);
  int count = 0;
  for (const Backend backend : {Backend::cpu, Backend::cuda, Backend::opencl}) {
    count += device_count(backend);
    const std::string reason = why_unavailable(backend);
    EXPECT_EQ(std::ranges::count(available, backend), reason.empty() ? 1 : 0);
    const Device before;
    if (reason.empty()) {
      set_backend(backend);
      EXPECT_EQ(current_backend(), backend);
      EXPECT_THAT(describe(), HasSubstr(Device().id() + ": " + Device().name()));
    } else {
      EXPECT_THAT([&] { set_backend(backend); },
                  ThrowsMessage<DeviceUnavailable>(HasSubstr(reason)));
      EXPECT_EQ(current_device(), before);
    }
  }
  EXPECT_EQ(device_count(), count);
  set_backend(Backend::automatic);
  EXPECT_TRUE(current_device().is_auto());
  EXPECT_THAT(describe(), HasSubstr("Kalta " + std::string(version())));
  EXPECT_THROW(set_backend(Backend{3}), InvalidArgument);
}

TEST_F(Control, ThreadsShareTheSelection) {
  std::vector<std::jthread> threads;
  for (const char* id : {"cpu", "cpu/1", "cpu", "cpu/1"}) {
    threads.emplace_back([id] {
      for (int i = 0; i < 2000; ++i) {
        set_device(id);
        ASSERT_THAT(Device().id(), ::testing::AnyOf("cpu", "cpu/1"));
      }
    });
  }
}

TEST_F(Control, RefusesABadBudget) {
  for (const double gigabytes : {-1.0, std::nan(""), HUGE_VAL}) {
    EXPECT_THROW(set_memory_budget_gb(gigabytes), InvalidArgument);
  }
}

/// The processors that a thread may use; thread 0 is this one.
std::vector<int> allowed_processors(pid_t thread = 0) {
  cpu_set_t mask;
  sched_getaffinity(thread, sizeof(mask), &mask);
  std::vector<int> processors;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &mask)) processors.push_back(processor);
  }
  return processors;
}

TEST(CpuParts, LimitThreadsAndRunOnTheCaller) {
  const std::thread::id caller = std::this_thread::get_id();
  const auto concurrency = [&](const Device& device, int threads) {
    int found = 0;
    runtime::run_in_arena(device, threads, [&] {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      found = tbb::this_task_arena::max_concurrency();
    });
    return found;
  };
  EXPECT_EQ(concurrency("cpu", 0), std::ssize(allowed_processors()));
  EXPECT_EQ(concurrency("cpu", 1), 1);
  EXPECT_EQ(concurrency("cpu/1", 8), 1);
  EXPECT_THROW(concurrency("cpu", -1), InvalidArgument);
}

TEST(CpuParts, AreDisjointAndBindThreadsOnlyWhileTheyWork) {
  const std::vector<int> all = allowed_processors();
  for (const int size : {1, std::max(1, static_cast<int>(all.size()) / 2)}) {
    auto first = all.begin();
    for (const Device& part : Device("cpu").partition(Equally{size})) {
      const std::vector<int> own(first, first + size);
      first += size;
      runtime::run_in_arena(part, 0, [&] {
        tbb::parallel_for(0, 200, [&](int /*turn*/) { EXPECT_EQ(allowed_processors(), own); });
      });
      EXPECT_TRUE(testing::computes(part));
    }
    EXPECT_LT(all.end() - first, size);
  }
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    EXPECT_EQ(allowed_processors(std::stoi(thread.path().filename())), all);
  }
}

TEST(CpuParts, ByCountsNamesAndDomain) {
  KALTA_SKIP_WITHOUT("cpu/2");
  const Device cpu = "cpu";
  EXPECT_THAT(cpu.partition(ByCounts{{1, 1}}), ElementsAre(Device("cpu/1@0"), Device("cpu/1@1")));
  EXPECT_THAT(cpu.partition(ByNames{{1, 0}}), ElementsAre(Device("cpu/2@0+1")));
  EXPECT_THAT(Device("cpu/1@1").partition(ByNames{}), ElementsAre(Device("cpu/1@1")));
  EXPECT_THROW(static_cast<void>(Device("cpu/1").partition(ByAffinityDomain{})), DeviceUnavailable);
  EXPECT_THROW(static_cast<void>(Device("auto").partition()), InvalidArgument);
  if (!std::filesystem::exists("/sys/devices/system/cpu/cpu0/cache/index0/shared_cpu_list")) {
    GTEST_SKIP() << "the system shows no caches";
  }
  const std::vector<Device> cores = cpu.partition(ByAffinityDomain{AffinityDomain::l1_cache});
  EXPECT_EQ(Device::join(cores).compute_units(), cpu.compute_units());
}

/// The first real OpenCL device that supports a partition.
std::optional<opencl::ComputeDevice> find_divisible(const Partition& how) {
  for (const opencl::Platform& platform : opencl::platforms()) {
    for (const opencl::ComputeDevice& device : platform.devices()) {
      if (device.compute_units() > 1 &&
          std::ranges::count(device.partition_types(), type_of(how)) > 0) {
        return device;
      }
    }
  }
  return std::nullopt;
}

using OpenCLParts = ::testing::TestWithParam<Partition>;

TEST_P(OpenCLParts, EachComputes) {
  KALTA_SKIP_WITHOUT("opencl:0");
  const std::optional<opencl::ComputeDevice> root = find_divisible(GetParam());
  if (!root) GTEST_SKIP() << "no OpenCL device supports this partition";
  const std::vector<opencl::ComputeDevice> parts = root->partition(GetParam());
  for (const opencl::ComputeDevice& part : {parts.front(), parts.back()}) {
    EXPECT_LT(part.compute_units(), root->compute_units());
    EXPECT_EQ(part.parent(), root);
    EXPECT_EQ(part.partition_style(), GetParam());
    EXPECT_THAT(opencl::Context({part}).devices(), ElementsAre(part));
    EXPECT_TRUE(testing::computes(part.to_device()));
  }
  EXPECT_TRUE(testing::computes(root->root_id() + "/" + std::to_string(root->compute_units())));
}

INSTANTIATE_TEST_SUITE_P(, OpenCLParts,
                         ::testing::Values(Equally{}, ByCounts{{1, 1}}, ByNames{{1}},
                                           ByAffinityDomain{AffinityDomain::numa}),
                         [](const auto& each) {
                           return std::string(to_string(type_of(each.param)));
                         });

}  // namespace
}  // namespace kalta
