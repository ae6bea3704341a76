#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <map>

#include "kalta/error.hpp"
#include "runtime/arena.hpp"
#include "runtime/machine.hpp"
#include "runtime/monitor.hpp"
#include "runtime/parallel.hpp"

namespace kalta::runtime {
namespace {

namespace fs = std::filesystem;

GroupLimits limits_with(const std::map<std::string, std::string>& files) {
  const fs::path top =
      fs::path(::testing::TempDir()) / ("kalta-groups-" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    fs::create_directories((top / name).parent_path());
    std::ofstream(top / name) << text << '\n';
  }
  const GroupLimits limits = read_group_limits(top / "membership", top);
  fs::remove_all(top);
  return limits;
}

TEST(ControlGroups, GiveTheTightestLimitOnTheWayUp) {
  const GroupLimits limits = limits_with({{"membership", "0::/jobs/one"},
                                          {"jobs/memory.max", "2000000"},
                                          {"jobs/cpu.max", "max 100000"},
                                          {"jobs/one/memory.max", "max"},
                                          {"jobs/one/cpu.max", "150000 100000"},
                                          {"jobs/two/memory.max", "5"}});
  EXPECT_EQ(limits.memory_bytes, 2e6);
  EXPECT_EQ(limits.processors, 1.5);
}

TEST(ControlGroups, OfVersion1AreFoundInsideAContainer) {
  const GroupLimits limits =
      limits_with({{"membership", "4:memory:/docker/a1\n2:cpu,cpuacct:/docker/a1"},
                   {"memory/memory.limit_in_bytes", "4096"},
                   {"cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                   {"cpu,cpuacct/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(limits.memory_bytes, 4096);
  EXPECT_FALSE(limits.processors);
}

TEST(Cancellation, ReachesEveryThreadOfAnInnerJobThatWasNotToldOfIt) {
  std::stop_source stop;
  const Execution outer{"cpu", 0, {}, {}, stop.get_token()};
  const Execution inner;
  const auto job = [&] {
    const Monitor monitor("outer", outer, 1);
    run_in_arena("cpu", 0, [&] {
      const Monitor unaware("inner", inner, 1);
      for_each_piece(8, 1, [&](std::int64_t, std::int64_t) {
        for (;; poll()) stop.request_stop();
      });
    });
  };
  EXPECT_THROW(job(), Cancelled);
}

TEST(Cancellation, EndsTheOtherPiecesOnceOneThrows) {
  std::atomic<int> started = 0;
  const auto piece = [&](std::int64_t, std::int64_t) {
    if (started++ == 0) throw std::range_error("the first");
    for (;;) poll();
  };
  EXPECT_THROW(run_in_arena("cpu", 0, [&] { for_each_piece(1000, 1, piece); }), std::range_error);
}

}  // namespace
}  // namespace kalta::runtime
