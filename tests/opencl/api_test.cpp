// The public OpenCL API, through the real loader, against the test driver.

#include <gmock/gmock.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <sstream>

#include "backend/choose.hpp"
#include "backend/memory.hpp"
#include "kalta/opencl.hpp"
#include "support/devices.hpp"
#include "support/test_library.hpp"
#include "test_driver.hpp"

namespace kalta::opencl {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;
using List = std::vector<std::int64_t>;

// The first is read by ocl-icd, and takes a library. The second adds to it in the Khronos loader.
const int driver_requested =
    setenv("OCL_ICD_VENDORS", testing::test_library_path("kalta_test_driver").c_str(), 1) +
    setenv("OCL_ICD_FILENAMES", testing::test_library_path("kalta_test_driver").c_str(), 1);

Platform platform_named(const std::string& name) {
  for (const Platform& platform : platforms()) {
    if (platform.name() == name) return platform;
  }
  throw std::runtime_error("the loader did not load the test driver");
}

/// The code and name of the DeviceError that `call` throws.
std::string status_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const DeviceError& error) {
    EXPECT_THAT(error.what(), HasSubstr(error.code_name()));
    return std::to_string(error.code()) + " " + error.code_name();
  }
  return "no error";
}

std::vector<int> sizes(const std::vector<ComputeDevice>& parts) {
  std::vector<int> units;
  for (const ComputeDevice& part : parts) units.push_back(part.compute_units());
  return units;
}

class Api : public ::testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(driver.misuses, 0);
    EXPECT_EQ(driver.live_sub_devices, kept_sub_devices);
    EXPECT_EQ(driver.live_contexts, 0);
    EXPECT_EQ(driver.live_accelerators, 0);
  }

  testing::DriverState& driver =
      testing::test_library_state<testing::DriverState>("kalta_test_driver");
  int kept_sub_devices = driver.live_sub_devices;
  Platform modern = platform_named("Modern");
  Platform legacy = platform_named("Legacy");
  ComputeDevice divisible = modern.devices().at(0);
  ComputeDevice video_gpu = modern.devices().at(1);
  ComputeDevice float_gpu = modern.devices().at(2);
  ComputeDevice fissile = legacy.devices().at(0);
};

TEST_F(Api, DescribesPlatformsAndDevices) {
  EXPECT_EQ(modern.profile(), "FULL_PROFILE");
  EXPECT_EQ(modern.vendor(), "Kalta's tests");
  EXPECT_EQ(modern.icd_suffix(), "TEST");
  EXPECT_GT(modern.version(), legacy.version());
  EXPECT_THAT(modern.extensions(), ElementsAre("cl_khr_icd", "cl_test_answer"));
  EXPECT_FALSE(modern.has_extension("cl_test"));
  EXPECT_THAT([] { return platform_named("Empty").version(); },
              ThrowsMessage<Error>(HasSubstr("'OpenCL three'")));
  EXPECT_EQ(Platform(modern.get()), divisible.platform());
  EXPECT_EQ(divisible.vendor() + " " + divisible.driver_version(), "Kalta's tests 0.1");
  std::ostringstream text;
  text << modern << "; " << modern.version() << "; " << divisible;
  EXPECT_EQ(text.str(), "Modern (OpenCL 1.10 test); 1.10; Divisible (8 compute units)");
}

TEST_F(Api, ListsDevicesByType) {
  EXPECT_THAT(modern.devices(DeviceType::gpu), ElementsAre(video_gpu, float_gpu));
  EXPECT_THAT(modern.devices(DeviceType::cpu | DeviceType::custom), ElementsAre(divisible));
  EXPECT_THAT(modern.devices(DeviceType::accelerator), IsEmpty());
  EXPECT_THAT(platform_named("Empty").devices(), IsEmpty());
}

TEST_F(Api, FindsFunctionsAndUnloadsTheCompilerOnEachVersion) {
  const int before = driver.compiler_unloads;
  for (const Platform& platform : {modern, legacy}) {
    EXPECT_EQ(platform.function<int (*)()>("clAnswerTEST")(), 42);
    EXPECT_EQ(platform.function<int (*)()>("clAbsentTEST"), nullptr);
    platform.unload_compiler();
  }
  EXPECT_EQ(driver.compiler_unloads, before + 1) << "the loader itself answers the 1.1 call";
}

TEST_F(Api, RefusesNullHandles) {
  EXPECT_THROW(Platform(nullptr), InvalidArgument);
  EXPECT_THROW(ComputeDevice(nullptr, Ownership::retain), InvalidArgument);
  EXPECT_THROW(Context(nullptr, Ownership::adopt), InvalidArgument);
  EXPECT_THROW(Accelerator(modern, nullptr, Ownership::adopt), InvalidArgument);
  EXPECT_THROW(ComputeDevice(Device("cpu")), InvalidArgument);
}

TEST_F(Api, MakesContextsWithProperties) {
  const Context context = modern.create_context(DeviceType::gpu, {.properties = {{0x1085, 0}}});
  EXPECT_EQ(driver.last_list,
            (List{0x1084, reinterpret_cast<std::int64_t>(modern.get()), 0x1085, 0, 0}));
  EXPECT_EQ(driver.notify_data, nullptr);
  EXPECT_THAT(context.devices(), ElementsAre(video_gpu, float_gpu));
  EXPECT_EQ(context.platform(), modern);

  EXPECT_EQ(status_of([&] { return legacy.create_context(DeviceType::gpu); }),
            "-1 CL_DEVICE_NOT_FOUND");
  driver.next_status = CL_INVALID_PROPERTY;
  EXPECT_EQ(status_of([&] { return modern.create_context(); }), "-64 CL_INVALID_PROPERTY");
  EXPECT_THROW(Context({divisible}, {.properties = {{0, 1}}}), InvalidArgument);
  EXPECT_THROW(Context({divisible, fissile}), InvalidArgument);
  EXPECT_THROW(Context(std::vector<ComputeDevice>()), InvalidArgument);
}

TEST_F(Api, DeliversErrorReportsWhileTheContextLives) {
  std::vector<std::string> reports;
  const auto on_error = [&](std::string_view text, std::span<const std::byte> data) {
    reports.emplace_back(text);
    reports.emplace_back(reinterpret_cast<const char*>(data.data()), data.size());
    throw std::runtime_error("dropped");
  };
  {
    const Context context = modern.create_context(DeviceType::all, {.on_error = on_error});
    driver.notify("lost", "a\0b", 3, driver.notify_data);
  }
  driver.notify("late", nullptr, 0, driver.notify_data);
  EXPECT_THAT(reports, ElementsAre("lost", std::string("a\0b", 3)));
}

TEST_F(Api, PartitionsWithTheExactListsOfEachMechanism) {
  struct Row {
    Partition how;
    List core;
    List fission;
    std::vector<int> sizes;
  };
  using enum AffinityDomain;
  const std::vector<int> ones(8, 1);
  for (const Row& row : {
           Row{Equally{}, {0x1086, 1, 0}, {0x4050, 1, 0}, ones},
           Row{Equally{3}, {0x1086, 3, 0}, {0x4050, 3, 0}, {3, 3}},
           Row{ByCounts{}, {0x1087, 1, 0, 0}, {0x4051, 1, 0, 0}, {1}},
           Row{ByCounts{{5, 2}}, {0x1087, 5, 2, 0, 0}, {0x4051, 5, 2, 0, 0}, {5, 2}},
           Row{ByNames{}, {0x4052, 0, -1, 0}, {0x4052, 0, -1, 0}, {1}},
           Row{ByNames{{7, 0}}, {0x4052, 7, 0, -1, 0}, {0x4052, 7, 0, -1, 0}, {2}},
           Row{ByAffinityDomain{}, {0x1088, 0x20, 0}, {0x4053, 0x100, 0}, {4, 4}},
           Row{ByAffinityDomain{numa}, {0x1088, 1, 0}, {0x4053, 0x10, 0}, {4, 4}},
           Row{ByAffinityDomain{l1_cache}, {0x1088, 0x10, 0}, {0x4053, 1, 0}, ones},
       }) {
    for (const auto& [root, list] : {std::pair(divisible, row.core), {fissile, row.fission}}) {
      SCOPED_TRACE(::testing::PrintToString(list));
      for (const auto& parts : {root.partition(row.how), root.partition_raw(row.core),
                                root.partition_raw(row.fission)}) {
        EXPECT_EQ(driver.last_list, list);
        EXPECT_EQ(sizes(parts), row.sizes);
        EXPECT_EQ(parts.back().parent(), root);
        EXPECT_EQ(parts.back().partition_style(), row.how);
      }
    }
  }
}

TEST_F(Api, ReportsWhatCanBePartitioned) {
  using enum AffinityDomain;
  using enum PartitionType;
  for (const ComputeDevice& root : {divisible, fissile}) {
    EXPECT_THAT(root.partition_types(),
                ElementsAre(equally, by_counts, by_names, by_affinity_domain));
    EXPECT_EQ(root.parent(), std::nullopt);
    EXPECT_EQ(root.partition_style(), std::nullopt);
    EXPECT_EQ(ComputeDevice(root.retain(), Ownership::adopt).reference_count(), 1);
    EXPECT_EQ(status_of([&] { return root.partition(ByAffinityDomain{l3_cache}); }),
              "-30 CL_INVALID_VALUE");
  }
  EXPECT_THAT(divisible.affinity_domains(), ElementsAre(numa, l1_cache, next_fissionable));
  EXPECT_THAT(fissile.affinity_domains(), ElementsAre(numa, l1_cache));
  EXPECT_THAT(divisible.partition()[0].partition_types(),
              ElementsAre(equally, by_counts, by_affinity_domain));
  EXPECT_THAT(video_gpu.partition_types(), IsEmpty());
  EXPECT_THAT([&] { return video_gpu.partition(); },
              ThrowsMessage<DeviceError>(HasSubstr("cannot be partitioned")));
}

TEST_F(Api, RefusesBadPartitionsBeforeTheDriverSeesThem) {
  driver.last_list.clear();
  for (const Partition& how : std::vector<Partition>{
           Equally{0}, Equally{9}, ByCounts{std::vector<int>()}, ByCounts{{1, 0, 1}},
           ByCounts{{5, 4}}, ByCounts{{INT_MAX, INT_MAX, 3}}, ByNames{std::vector<int>()},
           ByNames{{1, -1}}, ByNames{{8}}, ByNames{{2, 2}}, ByAffinityDomain{AffinityDomain{9}}}) {
    EXPECT_THROW(static_cast<void>(fissile.partition(how)), InvalidArgument);
  }
  for (const List& list : {List{}, List{0}, List{0x1086}, List{0x1086, 1, 1}, List{0x1087, 1, 0, 1},
                           List{0x1086, 1LL << 32 | 1}, List{0x1088, 3}}) {
    EXPECT_THROW(static_cast<void>(divisible.partition_raw(list)), InvalidArgument);
  }
  EXPECT_THAT(driver.last_list, IsEmpty());
  EXPECT_EQ(status_of([&] {
              return divisible.partition_raw({0x7777, 2});
            }),
            "-30 CL_INVALID_VALUE");
  EXPECT_EQ(driver.last_list, (List{0x7777, 2, 0})) << "a vendor's own list is passed on";
}

TEST_F(Api, NamesEveryPartitionError) {
  for (const std::string expected :
       {"-5 CL_OUT_OF_RESOURCES", "-6 CL_OUT_OF_HOST_MEMORY", "-18 CL_DEVICE_PARTITION_FAILED",
        "-30 CL_INVALID_VALUE", "-33 CL_INVALID_DEVICE", "-64 CL_INVALID_PROPERTY",
        "-68 CL_INVALID_DEVICE_PARTITION_COUNT", "-1057 CL_DEVICE_PARTITION_FAILED_EXT",
        "-1058 CL_INVALID_PARTITION_COUNT_EXT", "-1059 CL_INVALID_PARTITION_NAME_EXT",
        "-9999 CL_UNKNOWN_ERROR"}) {
    for (const ComputeDevice& root : {divisible, fissile}) {
      driver.next_status = std::stoi(expected);
      EXPECT_EQ(status_of([&] { return root.partition(); }), expected);
    }
  }
}

/// Checks copying, retaining and adopting, for an object that holds the only reference.
template <class Object, class... Owner>
void expect_counts_references(const Object& object, const Owner&... owner) {
  EXPECT_EQ(Object(object).reference_count(), 1);
  {
    const Object retained(owner..., object.get(), Ownership::retain);
    EXPECT_EQ(object.reference_count(), 2);
    const Object adopted(owner..., object.retain(), Ownership::adopt);
    EXPECT_EQ(object.reference_count(), 3);
    EXPECT_EQ(adopted, retained);
  }
  EXPECT_EQ(object.reference_count(), 1);
}

TEST_F(Api, CountsReferences) {
  expect_counts_references(divisible.partition().at(0));
  expect_counts_references(fissile.partition().at(0));
  expect_counts_references(modern.create_context());
  expect_counts_references(Accelerator(modern.create_context()), modern);
}

TEST_F(Api, KeepsParentsAliveAndReleasesInOrder) {
  for (const ComputeDevice& root : {divisible, fissile}) {
    const Context context({root.partition(Equally{4}).at(1).partition(Equally{2}).at(1)});
    EXPECT_EQ(driver.live_sub_devices, kept_sub_devices + 2);
    const ComputeDevice again(context.devices().at(0).get(), Ownership::retain);
    EXPECT_EQ(again.parent()->parent(), root);
    EXPECT_EQ(again.parent()->partition_style(), Partition(Equally{4}));
  }
}

TEST_F(Api, MakesDevicesOfSubDevices) {
  const std::string root = fissile.root_id();
  EXPECT_EQ(fissile.to_device(), Device(root));
  std::string id;
  {
    const std::vector<Device> parts = Device(root).partition(ByCounts{{2, 2}});
    id = parts[1].id();
    EXPECT_EQ(Device::join(parts).compute_units(), 4);
    EXPECT_EQ(Device(id), parts[1]);
    EXPECT_EQ(ComputeDevice(parts[1]).to_device(), parts[1]);
  }
  EXPECT_THROW(Device{id}, DeviceUnavailable);

  EXPECT_EQ(ComputeDevice(Device(root + "/3")), ComputeDevice(Device(root + "/3")));
  EXPECT_EQ(driver.last_list, (List{0x4051, 3, 0, 0}));
  ++kept_sub_devices;
  EXPECT_THAT([&] { Device(video_gpu.root_id() + "/3"); },
              ThrowsMessage<DeviceUnavailable>(HasSubstr("cannot be partitioned")));
}

TEST_F(Api, RefusesADeviceWithoutFp64AndAutoSkipsIt) {
  const auto says_why = ThrowsMessage<DeviceUnavailable>(HasSubstr("Float GPU has no float64"));
  EXPECT_THAT([&] { Device{float_gpu.root_id()}; }, says_why);
  EXPECT_THAT([&] { return float_gpu.to_device(); }, says_why);

  if (testing::why_absent("cuda:0").empty()) GTEST_SKIP() << "CUDA would be chosen";
  const auto choice = [](double gpu_seconds, bool fp64_bound) {
    return backend::choose_device(
               "auto", {.cpu_seconds = 100, .gpu_seconds = gpu_seconds, .fp64_bound = fp64_bound})
        .id();
  };
  EXPECT_EQ(choice(1, true), video_gpu.root_id());
  EXPECT_EQ(choice(20, true), "cpu");
  EXPECT_EQ(choice(20, false), video_gpu.root_id());
  EXPECT_EQ(choice(99.9, false), "cpu") << "making a context costs more than it saves";
}

TEST_F(Api, TheBudgetIsNoMoreThanTheDeviceCanSpare) {
  for (const auto& [gigabytes, bytes] :
       {std::pair(0.25, 250'000'000), {50, 800'000'000}, {0, 800'000'000}}) {
    set_memory_budget_gb(gigabytes);
    EXPECT_EQ(detail::within_budget(video_gpu.to_device().memory_bytes()), bytes);
  }
}

TEST_F(Api, MakesAccelerators) {
  using Motion = MotionEstimation;
  const Motion motion = {Motion::Block::size_4x4, Motion::Subpixel::half,
                         Motion::SadAdjustment::none, Motion::SearchRadius::radius_16x12};
  const std::array<cl_uint, 4> words = {2, 1, 0, 5};
  const std::span<const std::byte> bytes = std::as_bytes(std::span(words));
  const Context context = modern.create_context();
  EXPECT_TRUE(Accelerator::is_supported(context));
  for (const Accelerator& each :
       {Accelerator(context, motion),
        Accelerator(context, AcceleratorType::motion_estimation, bytes)}) {
    EXPECT_EQ(each.type(), AcceleratorType::motion_estimation);
    EXPECT_EQ(each.motion_estimation(), motion);
    EXPECT_EQ(each.descriptor(), std::vector(bytes.begin(), bytes.end()));
    EXPECT_EQ(Accelerator(modern, each.get(), Ownership::retain).context(), context);
    EXPECT_EQ(each.platform(), modern);
  }
}

TEST_F(Api, NamesEveryAcceleratorError) {
  const Context context({video_gpu});
  const Context without({divisible});
  EXPECT_FALSE(Accelerator::is_supported(without));
  EXPECT_EQ(status_of([&] { return Accelerator(without); }), "-59 CL_INVALID_OPERATION");
  EXPECT_EQ(status_of([&] { Accelerator(context, AcceleratorType{7}, {}); }),
            "-1095 CL_INVALID_ACCELERATOR_TYPE_INTEL");
  const std::string bad_descriptor = "-1096 CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL";
  EXPECT_EQ(status_of([&] { Accelerator(context, AcceleratorType{}, {}); }), bad_descriptor);
  EXPECT_EQ(status_of([&] { Accelerator(context, {.block = MotionEstimation::Block{3}}); }),
            bad_descriptor);
  driver.next_status = -1097;
  EXPECT_EQ(status_of([&] { return Accelerator(context); }),
            "-1097 CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL");

  const Accelerator accelerator(context);
  driver.next_status = -1094;
  EXPECT_EQ(status_of([&] { Accelerator(modern, accelerator.get(), Ownership::retain); }),
            "-1094 CL_INVALID_ACCELERATOR_INTEL");
  EXPECT_EQ(status_of([&] { Accelerator(legacy, accelerator.get(), Ownership::retain); }),
            "-59 CL_INVALID_OPERATION");
}

}  // namespace
}  // namespace kalta::opencl
