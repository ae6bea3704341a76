#pragma once

// The OpenCL library, opened at run time, and its status codes.

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "runtime/fork_guard.hpp"

// clang-format off
#define KALTA_OPENCL_FUNCTIONS(X)                                                                  \
  X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext)                   \
  X(clCreateContextFromType) X(clCreateKernel) X(clCreateProgramWithBinary)                        \
  X(clCreateProgramWithSource) X(clCreateSubDevices) X(clEnqueueCopyBuffer)                        \
  X(clEnqueueFillBuffer) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer)  \
  X(clFinish) X(clFlush) X(clGetContextInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                  \
  X(clGetExtensionFunctionAddress) X(clGetExtensionFunctionAddressForPlatform)                     \
  X(clGetKernelWorkGroupInfo) X(clGetMemObjectInfo) X(clGetPlatformIDs) X(clGetPlatformInfo)       \
  X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clReleaseCommandQueue) X(clReleaseContext)        \
  X(clReleaseDevice) X(clReleaseKernel) X(clReleaseMemObject) X(clReleaseProgram)                  \
  X(clRetainContext) X(clRetainDevice) X(clSetKernelArg) X(clUnloadCompiler)                       \
  X(clUnloadPlatformCompiler)
// clang-format on

namespace kalta::opencl {

inline constinit runtime::ForkGuard fork_guard("OpenCL");

struct Api {
#define KALTA_DECLARE(name) decltype(&::name) name = nullptr;
  KALTA_OPENCL_FUNCTIONS(KALTA_DECLARE)
#undef KALTA_DECLARE
};

/// The library's entry points. Throws DeviceUnavailable if there is no library, or in a child
/// forked after the first call.
const Api& api();

/// A status code's name, such as "CL_OUT_OF_RESOURCES".
std::string_view status_name(cl_int status);

/// Throws DeviceError for `status`, saying what was being done and any further `detail`.
[[noreturn]] void fail(cl_int status, std::string_view action, std::string_view detail = {});

inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) fail(status, action);
}

/// One reference to an OpenCL object, which the last copy releases.
template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Takes over one reference to `handle`.
template <class Handle>
Shared<Handle> own(Handle handle, cl_int (*release)(Handle)) {
  return Shared<Handle>(handle, [release](Handle owned) {
    if (!fork_guard.forked()) release(owned);
  });
}

}  // namespace kalta::opencl
