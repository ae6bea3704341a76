// An OpenCL layer over a real driver. It counts objects, makes calls fail, and offers
// cl_ext_device_fission by translating it to the core calls.

#include "support/test_layer.hpp"

#include <CL/cl_layer.h>

#include <algorithm>
#include <tuple>

#include "answer.hpp"

using kalta::testing::Answer;
using kalta::testing::Call;

#pragma GCC visibility push(default)
extern "C" {
kalta::testing::LayerState kalta_test_layer;
}
#pragma GCC visibility pop

namespace {

auto& state = kalta_test_layer;
const cl_icd_dispatch* driver = nullptr;

bool must_fail(Call call) {
  if (call == Call::none || state.failing_call != call || state.successes_left-- > 0) return false;
  ++state.failures;
  return true;
}

// Each of these stands in for the dispatch table's member `slot`, and takes its arguments from the
// pointer that it is assigned to.

template <auto slot, Call call, class... Arguments>
cl_int perform(Arguments... arguments) {
  return must_fail(call) ? state.failure_status.load() : (driver->*slot)(arguments...);
}

template <auto slot, Call call, class Handle, class... Arguments>
Handle create(Arguments... arguments) {
  if (must_fail(call)) {
    cl_int* status = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    *status = state.failure_status;
    return nullptr;
  }
  Handle handle = (driver->*slot)(arguments...);
  if (handle != nullptr) ++state.live_objects;
  return handle;
}

template <auto slot, int change, class Handle>
cl_int count(Handle handle) {
  state.live_objects += change;
  return (driver->*slot)(handle);
}

template <auto slot, class... Arguments>
cl_int since_1_2(Arguments... arguments) {
  return state.pretend_fission ? CL_INVALID_OPERATION : (driver->*slot)(arguments...);
}

cl_program create_from_source(cl_context context, cl_uint count, const char** texts,
                              const std::size_t* sizes, cl_int* status) {
  ++state.programs_from_source;
  return create<&cl_icd_dispatch::clCreateProgramWithSource, Call::none, cl_program>(
      context, count, texts, sizes, status);
}

constexpr cl_ulong core_minus_fission =
    CL_DEVICE_PARTITION_EQUALLY - CL_DEVICE_PARTITION_EQUALLY_EXT;

template <class T>
std::vector<T> ask_driver(cl_device_id device, cl_device_info parameter) {
  std::size_t size = 0;
  driver->clGetDeviceInfo(device, parameter, 0, nullptr, &size);
  std::vector<T> values(size / sizeof(T));
  driver->clGetDeviceInfo(device, parameter, size, values.data(), nullptr);
  return values;
}

cl_int get_device_info(cl_device_id device, cl_device_info parameter, std::size_t capacity,
                       void* buffer, std::size_t* needed) {
  const Answer answer{capacity, buffer, needed};
  const auto forward = [&](cl_device_info core) {
    return driver->clGetDeviceInfo(device, core, capacity, buffer, needed);
  };
  if (!state.pretend_fission) return forward(parameter);
  switch (parameter) {
    case CL_DEVICE_VERSION:
      return answer.text("OpenCL 1.1 test layer");
    case CL_DEVICE_EXTENSIONS:
      return answer.text(ask_driver<char>(device, parameter).data() +
                         std::string(" cl_ext_device_fission"));
    case CL_DEVICE_PARENT_DEVICE_EXT:
      return forward(CL_DEVICE_PARENT_DEVICE);
    case CL_DEVICE_REFERENCE_COUNT_EXT:
      return forward(CL_DEVICE_REFERENCE_COUNT);
    case CL_DEVICE_PARTITION_TYPES_EXT:
      return answer.list<cl_ulong>(
          {CL_DEVICE_PARTITION_EQUALLY_EXT, CL_DEVICE_PARTITION_BY_COUNTS_EXT});
    case CL_DEVICE_PARTITION_STYLE_EXT: {
      std::vector<cl_ulong> style = ask_driver<cl_ulong>(device, CL_DEVICE_PARTITION_TYPE);
      if (!style.empty() && style[0] != 0) style[0] -= core_minus_fission;
      return answer.list(style);
    }
    default:
      const bool is_new =
          parameter >= CL_DEVICE_PARENT_DEVICE && parameter <= CL_DEVICE_REFERENCE_COUNT;
      return is_new ? CL_INVALID_VALUE : forward(parameter);
  }
}

cl_int create_sub_devices_ext(cl_device_id device, const cl_device_partition_property_ext* list,
                              cl_uint capacity, cl_device_id* parts, cl_uint* count) {
  std::vector<cl_device_partition_property> core;
  for (; *list != 0; ++list) core.push_back(static_cast<cl_device_partition_property>(*list));
  core.front() += static_cast<cl_device_partition_property>(core_minus_fission);
  core.insert(core.end(), {0, 0});
  return driver->clCreateSubDevices(device, core.data(), capacity, parts, count);
}

cl_icd_dispatch make_dispatch() {
  using D = cl_icd_dispatch;
  D table{};
  table.clCreateContext = create<&D::clCreateContext, Call::create_context>;
  table.clCreateContextFromType = create<&D::clCreateContextFromType, Call::create_context>;
  table.clCreateCommandQueue = create<&D::clCreateCommandQueue, Call::create_queue>;
  table.clCreateBuffer = create<&D::clCreateBuffer, Call::allocate>;
  table.clCreateProgramWithSource = create_from_source;
  table.clCreateProgramWithBinary = create<&D::clCreateProgramWithBinary, Call::none>;
  table.clCreateKernel = create<&D::clCreateKernel, Call::create_kernel>;
  table.clBuildProgram = perform<&D::clBuildProgram, Call::build>;
  table.clEnqueueNDRangeKernel = perform<&D::clEnqueueNDRangeKernel, Call::launch>;
  table.clEnqueueReadBuffer = perform<&D::clEnqueueReadBuffer, Call::read>;
  table.clRetainContext = count<&D::clRetainContext, 1>;
  table.clReleaseContext = count<&D::clReleaseContext, -1>;
  table.clReleaseCommandQueue = count<&D::clReleaseCommandQueue, -1>;
  table.clReleaseMemObject = count<&D::clReleaseMemObject, -1>;
  table.clReleaseProgram = count<&D::clReleaseProgram, -1>;
  table.clReleaseKernel = count<&D::clReleaseKernel, -1>;

  table.clGetDeviceInfo = get_device_info;
  table.clCreateSubDevices = since_1_2<&D::clCreateSubDevices>;
  table.clRetainDevice = since_1_2<&D::clRetainDevice>;
  table.clEnqueueFillBuffer = since_1_2<&D::clEnqueueFillBuffer>;
  table.clCreateSubDevicesEXT = create_sub_devices_ext;
  table.clRetainDeviceEXT = perform<&D::clRetainDevice, Call::none>;
  table.clReleaseDeviceEXT = perform<&D::clReleaseDevice, Call::none>;
  return table;
}

}  // namespace

__attribute__((visibility("default"))) cl_int clGetLayerInfo(cl_layer_info parameter,
                                                             std::size_t capacity, void* buffer,
                                                             std::size_t* needed) {
  if (parameter != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return Answer{capacity, buffer, needed}.value<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

__attribute__((visibility("default"))) cl_int clInitLayer(cl_uint entries,
                                                          const cl_icd_dispatch* target,
                                                          cl_uint* own_entries,
                                                          const cl_icd_dispatch** own) {
  static const cl_icd_dispatch table = make_dispatch();
  driver = target;
  *own = &table;
  *own_entries = std::min<cl_uint>(entries, sizeof(table) / sizeof(void*));
  state.is_loaded = true;
  return CL_SUCCESS;
}
