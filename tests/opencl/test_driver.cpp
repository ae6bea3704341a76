#include "test_driver.hpp"

#include <CL/cl_icd.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "answer.hpp"

using kalta::testing::Answer;

#pragma GCC visibility push(default)
extern "C" {
kalta::testing::DriverState kalta_test_driver;
}
#pragma GCC visibility pop

namespace {
const cl_icd_dispatch* dispatch_table();
}

// The loader expects each object to begin with its dispatch table.

struct _cl_platform_id {
  const cl_icd_dispatch* dispatch = dispatch_table();
  std::string name;
  std::string version;
};

struct _cl_device_id {
  const cl_icd_dispatch* dispatch = dispatch_table();
  cl_platform_id platform;
  std::string name;
  cl_device_type type;
  cl_uint units;
  std::string extensions;
  cl_device_id parent = nullptr;
  std::vector<std::int64_t> style;
  cl_uint references = 1;
  int dependants = 0;
};

struct _cl_context {
  const cl_icd_dispatch* dispatch = dispatch_table();
  std::vector<cl_device_id> devices;
  cl_uint references = 1;
  int dependants = 0;
};

struct _cl_accelerator_intel {
  cl_context context;
  cl_motion_estimation_desc_intel descriptor;
  cl_uint references = 1;
};

namespace {

using List = std::vector<std::int64_t>;

auto& state = kalta_test_driver;

_cl_platform_id modern{.name = "Modern", .version = "OpenCL 1.10 test"};
_cl_platform_id legacy{.name = "Legacy", .version = "OpenCL 1.1 test"};
_cl_platform_id empty{.name = "Empty", .version = "OpenCL three"};

std::array<_cl_device_id, 4> roots = {{
    {dispatch_table(), &modern, " Divisible ", CL_DEVICE_TYPE_CPU, 8,
     " cl_khr_fp64  cl_intel_device_partition_by_names cl_ext_device_fission_not"},
    {dispatch_table(), &modern, "Video GPU", CL_DEVICE_TYPE_GPU, 132,
     "cl_khr_fp64 cl_intel_accelerator"},
    {dispatch_table(), &modern, "Float GPU", CL_DEVICE_TYPE_GPU, 500, "cl_khr_fp64_not"},
    {dispatch_table(), &legacy, "Fissile", CL_DEVICE_TYPE_CPU, 8,
     "cl_khr_fp64 cl_ext_device_fission"},
}};

cl_int injected_status() { return std::exchange(state.next_status, CL_SUCCESS); }

cl_int misuse() {
  ++state.misuses;
  return CL_INVALID_VALUE;
}

template <class T>
cl_int hand_out(const std::vector<T>& items, cl_uint capacity, T* out, cl_uint* count) {
  if (out != nullptr)
    std::copy_n(items.begin(), std::min<std::size_t>(capacity, items.size()), out);
  if (count != nullptr) *count = items.size();
  return CL_SUCCESS;
}

// Platforms

cl_int get_platforms(cl_uint capacity, cl_platform_id* out, cl_uint* count) {
  return hand_out({&modern, &legacy, &empty}, capacity, out, count);
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info parameter, std::size_t capacity,
                         void* buffer, std::size_t* needed) {
  const std::map<cl_platform_info, std::string> texts = {
      {CL_PLATFORM_NAME, platform->name},
      {CL_PLATFORM_VERSION, platform->version},
      {CL_PLATFORM_VENDOR, "Kalta's tests"},
      {CL_PLATFORM_PROFILE, "FULL_PROFILE"},
      {CL_PLATFORM_ICD_SUFFIX_KHR, "TEST"},
      {CL_PLATFORM_EXTENSIONS, " cl_khr_icd  cl_test_answer "}};
  if (!texts.contains(parameter)) return CL_INVALID_VALUE;
  return Answer{capacity, buffer, needed}.text(texts.at(parameter));
}

std::vector<cl_device_id> roots_of(cl_platform_id platform, cl_device_type type) {
  std::vector<cl_device_id> found;
  for (_cl_device_id& root : roots) {
    if (root.platform == platform && (root.type & type) != 0) found.push_back(&root);
  }
  return found;
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                   cl_device_id* out, cl_uint* count) {
  const std::vector<cl_device_id> found = roots_of(platform, type);
  return found.empty() ? CL_DEVICE_NOT_FOUND : hand_out(found, capacity, out, count);
}

cl_int unload_compiler(cl_platform_id platform) {
  ++state.compiler_unloads;
  return platform == &legacy ? misuse() : CL_SUCCESS;
}

// Devices. The numbers are written out so that they check the library's use of the headers.

cl_int get_partition_info(cl_device_id device, cl_device_info parameter, const Answer& answer) {
  const bool divisible = device->type == CL_DEVICE_TYPE_CPU;
  if ((parameter >= 0x4054) != (device->platform == &legacy)) return misuse();
  switch (parameter) {
    case 0x1042:
    case 0x4054:
      return answer.value(device->parent);
    case 0x1044:
      return answer.list(divisible ? List{0x1086, 0x1087, 0x1088} : List{0});
    case 0x4055:
      return answer.list(List{0x4050, 0x4051, 0x4052, 0x4053});
    case 0x1045:
      return answer.value<cl_ulong>(divisible ? 0x01 | 0x10 | 0x20 : 0);
    case 0x4056:
      return answer.list(List{0x10, 0x1});
    case 0x1046:
    case 0x4058:
      return answer.list(device->style);
    case 0x1047:
    case 0x4057:
      return answer.value(device->references);
    default:
      return misuse();
  }
}

cl_int get_device_info(cl_device_id device, cl_device_info parameter, std::size_t capacity,
                       void* buffer, std::size_t* needed) {
  const Answer answer{capacity, buffer, needed};
  switch (parameter) {
    case CL_DEVICE_PLATFORM:
      return answer.value(device->platform);
    case CL_DEVICE_NAME:
      return answer.text(device->name);
    case CL_DEVICE_VENDOR:
      return answer.text("Kalta's tests");
    case CL_DRIVER_VERSION:
      return answer.text("0.1");
    case CL_DEVICE_VERSION:
      return answer.text(device->platform->version);
    case CL_DEVICE_EXTENSIONS:
      return answer.text(device->extensions);
    case CL_DEVICE_TYPE:
      return answer.value(device->type);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return answer.value(device->units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
      return answer.value<cl_uint>(1980);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_VENDOR_ID:
      return answer.value<cl_uint>(1);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return answer.value<cl_ulong>(1'000'000'000);
    default:
      return get_partition_info(device, parameter, answer);
  }
}

/// Reads a list as a driver must, up to its terminators, and returns the size of each part.
template <class Word>
List read_partition(const Word* words, cl_uint units, bool is_fission) {
  const auto scheme = static_cast<std::int64_t>(words[0]);
  const bool by_counts = scheme == (is_fission ? 0x4051 : 0x1087);
  const bool by_names = scheme == 0x4052;
  std::size_t end = 1;
  while ((by_counts && words[end] != 0) || (by_names && words[end] != Word(-1))) ++end;
  state.last_list.assign(words, words + end + 2);

  if (by_counts) return List(words + 1, words + end);
  if (by_names) return {static_cast<std::int64_t>(end - 1)};
  if (scheme == (is_fission ? 0x4050 : 0x1086)) return List(units / words[1], words[1]);
  if (scheme != (is_fission ? 0x4053 : 0x1088)) return {};
  const bool is_l1 = words[1] == (is_fission ? 0x1 : 0x10);
  return is_l1 ? List(units, 1) : List(2, units / 2);
}

template <bool is_fission, class Word>
cl_int create_sub_devices(cl_device_id device, const Word* words, cl_uint capacity,
                          cl_device_id* out, cl_uint* count) {
  if (is_fission != (device->platform == &legacy)) return misuse();
  if (const cl_int status = injected_status()) return status;
  const List sizes = read_partition(words, device->units, is_fission);
  if (sizes.empty() || state.last_list.back() != 0) return CL_INVALID_VALUE;
  if (out != nullptr && capacity < sizes.size()) return misuse();
  if (count != nullptr) *count = sizes.size();
  for (std::size_t i = 0; out != nullptr && i < sizes.size(); ++i) {
    out[i] = new _cl_device_id{dispatch_table(),
                               device->platform,
                               device->name,
                               device->type,
                               static_cast<cl_uint>(sizes[i]),
                               device->extensions,
                               device,
                               state.last_list};
    out[i]->style.pop_back();  // Real drivers' answers are a terminator short too.
    ++device->dependants;
    ++state.live_sub_devices;
  }
  return CL_SUCCESS;
}

template <bool is_fission>
cl_int retain_device(cl_device_id device) {
  if (is_fission != (device->platform == &legacy)) return misuse();
  if (const cl_int status = injected_status()) return status;
  if (device->parent != nullptr) ++device->references;
  return CL_SUCCESS;
}

template <bool is_fission>
cl_int release_device(cl_device_id device) {
  if (is_fission != (device->platform == &legacy)) return misuse();
  if (device->parent == nullptr || --device->references > 0) return CL_SUCCESS;
  if (device->dependants > 0) return misuse();
  --device->parent->dependants;
  --state.live_sub_devices;
  delete device;
  return CL_SUCCESS;
}

// Contexts

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, decltype(state.notify) notify, void* data,
                          cl_int* status) {
  if ((*status = injected_status()) != CL_SUCCESS) return nullptr;
  const cl_context_properties* end = properties;
  while (*end != 0) end += 2;
  state.last_list.assign(properties, end + 1);
  state.notify = notify;
  state.notify_data = data;
  ++state.live_contexts;
  auto* context = new _cl_context{.devices = {devices, devices + count}};
  for (cl_device_id device : context->devices) ++device->dependants;
  return context;
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    decltype(state.notify) notify, void* data, cl_int* status) {
  const auto found = roots_of(reinterpret_cast<cl_platform_id>(properties[1]), type);
  return create_context(properties, found.size(), found.data(), notify, data, status);
}

template <class Handle>
cl_int retain(Handle handle) {
  const cl_int status = injected_status();
  if (status == CL_SUCCESS) ++handle->references;
  return status;
}

cl_int release_context(cl_context context) {
  if (--context->references > 0) return CL_SUCCESS;
  if (context->dependants > 0) return misuse();
  for (cl_device_id device : context->devices) --device->dependants;
  --state.live_contexts;
  delete context;
  return CL_SUCCESS;
}

cl_int get_context_info(cl_context context, cl_context_info parameter, std::size_t capacity,
                        void* buffer, std::size_t* needed) {
  const Answer answer{capacity, buffer, needed};
  if (parameter == CL_CONTEXT_DEVICES) return answer.list(context->devices);
  return parameter == CL_CONTEXT_REFERENCE_COUNT ? answer.value(context->references) : misuse();
}

// Accelerators

cl_int check_descriptor(cl_uint type, std::size_t size, const void* bytes) {
  if (type != 0) return -1095;
  cl_motion_estimation_desc_intel given;
  if (bytes == nullptr || size != sizeof(given)) return -1096;
  std::memcpy(&given, bytes, size);
  const bool is_valid = given.mb_block_type <= 2 && given.subpixel_mode <= 2 &&
                        given.sad_adjust_mode <= 1 &&
                        (given.search_path_type <= 1 || given.search_path_type == 5);
  return is_valid ? injected_status() : -1096;
}

cl_accelerator_intel create_accelerator(cl_context context, cl_uint type, std::size_t size,
                                        const void* bytes, cl_int* status) {
  if ((*status = check_descriptor(type, size, bytes)) != CL_SUCCESS) return nullptr;
  auto* accelerator = new _cl_accelerator_intel{context};
  std::memcpy(&accelerator->descriptor, bytes, size);
  ++context->dependants;
  ++state.live_accelerators;
  return accelerator;
}

cl_int release_accelerator(cl_accelerator_intel accelerator) {
  if (--accelerator->references > 0) return CL_SUCCESS;
  --accelerator->context->dependants;
  --state.live_accelerators;
  delete accelerator;
  return CL_SUCCESS;
}

cl_int get_accelerator_info(cl_accelerator_intel accelerator, cl_uint parameter,
                            std::size_t capacity, void* buffer, std::size_t* needed) {
  const Answer answer{capacity, buffer, needed};
  if (parameter == 0x4090) return answer.value(accelerator->descriptor);
  if (parameter == 0x4091) return answer.value(accelerator->references);
  if (parameter == 0x4092) return answer.value(accelerator->context);
  return parameter == 0x4093 ? answer.value<cl_uint>(0) : misuse();
}

int the_answer() { return 42; }

void* find_function(const char* name) {
  const std::map<std::string, void*> functions = {
      {"clIcdGetPlatformIDsKHR", reinterpret_cast<void*>(get_platforms)},
      {"clGetPlatformInfo", reinterpret_cast<void*>(get_platform_info)},
      {"clAnswerTEST", reinterpret_cast<void*>(the_answer)},
      {"clCreateAcceleratorINTEL", reinterpret_cast<void*>(create_accelerator)},
      {"clRetainAcceleratorINTEL", reinterpret_cast<void*>(&retain<cl_accelerator_intel>)},
      {"clReleaseAcceleratorINTEL", reinterpret_cast<void*>(release_accelerator)},
      {"clGetAcceleratorInfoINTEL", reinterpret_cast<void*>(get_accelerator_info)}};
  return functions.contains(name) ? functions.at(name) : nullptr;
}

cl_icd_dispatch make_dispatch() {
  cl_icd_dispatch table{};
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceIDs = get_devices;
  table.clGetDeviceInfo = get_device_info;
  table.clUnloadPlatformCompiler = unload_compiler;
  table.clGetExtensionFunctionAddress = find_function;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    if (platform == &legacy) misuse();
    return find_function(name);
  };
  table.clCreateSubDevices = create_sub_devices<false>;
  table.clRetainDevice = retain_device<false>;
  table.clReleaseDevice = release_device<false>;
  table.clCreateSubDevicesEXT = create_sub_devices<true>;
  table.clRetainDeviceEXT = retain_device<true>;
  table.clReleaseDeviceEXT = release_device<true>;
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_from_type;
  table.clRetainContext = retain;
  table.clReleaseContext = release_context;
  table.clGetContextInfo = get_context_info;
  return table;
}

const cl_icd_dispatch* dispatch_table() {
  static const cl_icd_dispatch table = make_dispatch();
  return &table;
}

}  // namespace

__attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* name) {
  return find_function(name);
}
