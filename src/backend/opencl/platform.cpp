#include <mutex>
#include <ostream>

#include "backend/opencl/device_reference.hpp"
#include "backend/opencl/query.hpp"
#include "kalta/opencl.hpp"

namespace kalta::opencl {
namespace {

std::mutex listing_mutex;

std::string platform_text(cl_platform_id platform, cl_platform_info parameter) {
  return query_text(api().clGetPlatformInfo, parameter, platform);
}

/// Calls clGetPlatformIDs or clGetDeviceIDs, which report an empty list as the error `none`.
template <class Handle, class Function, class... Arguments>
std::vector<Handle> list_handles(std::string_view call, cl_int none, Function function,
                                 Arguments... arguments) {
  // Loaders and drivers start up inside these calls, and not all of them lock while they do.
  const std::scoped_lock lock(listing_mutex);
  cl_uint count = 0;
  const cl_int status = function(arguments..., 0, nullptr, &count);
  if (status == none) return {};
  check(status, call);
  std::vector<Handle> handles(count);
  if (count > 0) check(function(arguments..., count, handles.data(), nullptr), call);
  return handles;
}

}  // namespace

std::vector<Platform> platforms() {
  const auto handles = list_handles<cl_platform_id>("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR,
                                                    api().clGetPlatformIDs);
  return {handles.begin(), handles.end()};
}

Platform::Platform(cl_platform_id handle) : handle_(not_null(handle, "platform")) {}

std::string Platform::name() const { return platform_text(handle_, CL_PLATFORM_NAME); }
std::string Platform::vendor() const { return platform_text(handle_, CL_PLATFORM_VENDOR); }
std::string Platform::profile() const { return platform_text(handle_, CL_PLATFORM_PROFILE); }
std::string Platform::version_text() const { return platform_text(handle_, CL_PLATFORM_VERSION); }
Version Platform::version() const { return parse_version(version_text()); }

std::vector<std::string> Platform::extensions() const {
  return split_words(platform_text(handle_, CL_PLATFORM_EXTENSIONS));
}

bool Platform::has_extension(std::string_view name) const { return contains(extensions(), name); }

std::string Platform::icd_suffix() const {
  return has_extension("cl_khr_icd") ? platform_text(handle_, CL_PLATFORM_ICD_SUFFIX_KHR) : "";
}

std::vector<ComputeDevice> Platform::devices(DeviceType type) const {
  std::vector<ComputeDevice> devices;
  for (cl_device_id handle :
       list_handles<cl_device_id>("clGetDeviceIDs", CL_DEVICE_NOT_FOUND, api().clGetDeviceIDs,
                                  handle_, static_cast<cl_device_type>(type))) {
    devices.push_back(DeviceReference::root(handle));
  }
  return devices;
}

void* Platform::function_address(const std::string& name) const {
  return version() < opencl_1_2
             ? api().clGetExtensionFunctionAddress(name.c_str())
             : api().clGetExtensionFunctionAddressForPlatform(handle_, name.c_str());
}

void Platform::unload_compiler() const {
  check(version() < opencl_1_2 ? api().clUnloadCompiler() : api().clUnloadPlatformCompiler(handle_),
        "unloading the compiler");
}

std::ostream& operator<<(std::ostream& out, const Version& version) {
  return out << version.major << '.' << version.minor;
}

std::ostream& operator<<(std::ostream& out, const Platform& platform) {
  return out << platform.name() << " (" << platform.version_text() << ')';
}

}  // namespace kalta::opencl
