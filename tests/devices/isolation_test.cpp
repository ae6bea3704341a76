// What needs a process of its own: missing drivers, the environment, and forks.

#include <gmock/gmock.h>
#include <oneapi/tbb/parallel_for.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <latch>
#include <thread>

#include "backend/choose.hpp"
#include "backend/driver.hpp"
#include "runtime/arena.hpp"
#include "small_job.hpp"
#include "support/devices.hpp"

namespace kalta {
namespace {

using testing::computes;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Runs assertions, and exits with whether they held. A hang ends by the alarm.
[[noreturn]] void exit_with_outcome(const std::function<void()>& checks) {
  alarm(60);
  try {
    checks();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  const ::testing::TestResult& result =
      *::testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  _exit(result.Failed() ? 1 : 0);
}

void in_new_process(const std::function<void()>& checks) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_outcome(checks), ::testing::ExitedWithCode(0), "");
}

void in_forked_child(const std::function<void()>& checks) {
  const pid_t child = fork();
  if (child == 0) exit_with_outcome(checks);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

void expect_only_the_cpu(const std::string& reason) {
  EXPECT_THAT(why_unavailable(Backend::opencl), HasSubstr(reason));
  EXPECT_THAT(testing::why_absent("opencl:0"), HasSubstr(reason));
  EXPECT_EQ(device_count(Backend::opencl), 0);
  EXPECT_NE(backend::choose_device("auto", {.cpu_seconds = 1e6, .gpu_seconds = 1}).backend(),
            Backend::opencl);
  EXPECT_TRUE(computes("auto"));
}

TEST(Isolation, NoOpenCLLibrary) {
  in_new_process([] {
    setenv("KALTA_OPENCL_LIBRARY", "libkalta-absent.so", 1);
    expect_only_the_cpu("the OpenCL library did not load");
    setenv("KALTA_OPENCL_LIBRARY", "libm.so.6", 1);
    expect_only_the_cpu("the OpenCL library has no cl");
  });
}

TEST(Isolation, NoOpenCLPlatform) {
  in_new_process([] {
    std::string empty_folder = ::testing::TempDir() + "kalta-vendors-XXXXXX";
    setenv("OCL_ICD_VENDORS", mkdtemp(empty_folder.data()), 1);
    unsetenv("OCL_ICD_FILENAMES");
    expect_only_the_cpu("no OpenCL platform is installed");
    rmdir(empty_folder.c_str());
  });
}

TEST(Isolation, SmallJobsTouchNoDriver) {
  in_new_process([] {
    EXPECT_TRUE(computes("cpu") && computes("cpu/1") && computes("auto"));
    EXPECT_EQ(backend::choose_device("auto", {.cpu_seconds = 0.1, .gpu_seconds = 1e-3}).id(),
              "cpu");
    EXPECT_GT(backend::driver_of(Backend::opencl).start_seconds(), 0);
    EXPECT_EQ(backend::driver_of(Backend::cuda).start_seconds() > 0, KALTA_HAS_CUDA);
  });
}

TEST(Isolation, TheEnvironmentSetsDefaults) {
  in_new_process([] {
    setenv("KALTA_DEVICE", "tpu", 1);
    EXPECT_THAT(current_device, ThrowsMessage<DeviceUnavailable>(HasSubstr("KALTA_DEVICE")));
    setenv("KALTA_DEVICE", "cpu/1", 1);
    EXPECT_EQ(Execution().device.id(), "cpu/1");
    set_device("cpu");
    EXPECT_EQ(Device().id(), "cpu");

    setenv("KALTA_MEMORY_BUDGET_GB", "2 GB", 1);
    EXPECT_THROW(memory_budget_gb(), InvalidArgument);
    setenv("KALTA_MEMORY_BUDGET_GB", "1.5", 1);
    EXPECT_EQ(memory_budget_gb(), 1.5);
  });
}

TEST(Fork, TheCpuWorksInAChildAndAGrandchild) {
  for (int round = 0; round < 20; ++round) {
    ASSERT_TRUE(computes("cpu"));
    in_forked_child([] {
      EXPECT_TRUE(computes("cpu"));
      in_forked_child([] { EXPECT_TRUE(computes("auto")); });
    });
  }
}

TEST(Fork, BesideAnotherThreadTheChildWorksOrIsRefused) {
  std::latch running(1), may_finish(1), finished(1), may_exit(1);
  const std::jthread other([&] {
    runtime::run_in_arena("cpu", 0, [&] {
      tbb::parallel_for(0, 1000, [](int /*turn*/) { std::this_thread::yield(); });
      running.count_down();
      may_finish.wait();
    });
    finished.count_down();
    may_exit.wait();
  });
  running.wait();
  in_forked_child([] {
    EXPECT_THAT([] { computes("cpu"); }, ThrowsMessage<DeviceUnavailable>(HasSubstr("forked")));
  });
  may_finish.count_down();
  finished.wait();
  in_forked_child([] {
    EXPECT_TRUE(computes("cpu"));
    in_forked_child([] { EXPECT_TRUE(computes("cpu")); });
  });
  may_exit.count_down();
}

using ForkAfter = testing::DeviceTest;

TEST_P(ForkAfter, TheChildIsRefusedTheDriverAndUsesTheCpu) {
  const Device inherited = device();
  ASSERT_TRUE(computes(inherited));
  in_forked_child([&] {
    EXPECT_THAT(testing::why_absent(GetParam()), HasSubstr("forked"));
    EXPECT_THAT([&] { computes(inherited); },
                ThrowsMessage<DeviceUnavailable>(HasSubstr("forked")));
    EXPECT_TRUE(computes("auto"));
  });
  EXPECT_TRUE(computes(inherited));
}

KALTA_TEST_ON_DEVICES(ForkAfter, std::vector<std::string>{"cuda:0", "opencl:0", "opencl:0/1"});

}  // namespace
}  // namespace kalta
