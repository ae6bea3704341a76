#include "backend/opencl/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/opencl/program_cache.hpp"
#include "backend/opencl/query.hpp"
#include "core/device_state.hpp"

namespace kalta::opencl {
namespace {

using detail::DeviceState;

/// Everything about a device that decides whether a binary suits it.
std::string compiler_identity(const ComputeDevice& device) {
  return fmt::format("{}\n{}\n{}\n{}\n", device.platform().version_text(), device.name(),
                     device_text(device.get(), CL_DEVICE_VERSION), device.driver_version());
}

/// Null if the driver rejects the binary.
Shared<cl_program> build_from_binary(cl_context context, cl_device_id device,
                                     const std::string& binary, const std::string& options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  cl_program created =
      api().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status);
  if (status != CL_SUCCESS) return nullptr;
  Shared<cl_program> program = own(created, api().clReleaseProgram);
  status = api().clBuildProgram(created, 0, nullptr, options.c_str(), nullptr, nullptr);
  return status == CL_SUCCESS ? program : nullptr;
}

/// As one line. It is empty if the driver has none, which must not hide why the build failed.
std::string build_log(cl_program program, cl_device_id device) {
  try {
    std::string log =
        query_text(api().clGetProgramBuildInfo, CL_PROGRAM_BUILD_LOG, program, device);
    std::ranges::replace(log, '\n', ' ');
    return log;
  } catch (const DeviceError&) {
    return {};
  }
}

Shared<cl_program> build_from_source(cl_context context, cl_device_id device,
                                     std::string_view source, const std::string& options) {
  const char* text = source.data();
  const std::size_t size = source.size();
  cl_int status = CL_SUCCESS;
  cl_program created = api().clCreateProgramWithSource(context, 1, &text, &size, &status);
  check(status, "clCreateProgramWithSource");
  Shared<cl_program> program = own(created, api().clReleaseProgram);
  status = api().clBuildProgram(created, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    fail(status, "building a program for " + device_text(device, CL_DEVICE_NAME),
         build_log(created, device));
  }
  return program;
}

/// Empty if the driver offers none.
std::string binary_of(cl_program program) {
  std::size_t size = 0;
  if (api().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, nullptr) !=
      CL_SUCCESS) {
    return {};
  }
  std::string binary(size, '\0');
  char* bytes = binary.data();
  const cl_int status =
      api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(bytes), &bytes, nullptr);
  return status == CL_SUCCESS ? binary : std::string();
}

}  // namespace

Runtime::Runtime(const ComputeDevice& device)
    : device_(device),
      limits_{device_info<std::size_t>(device_.get(), CL_DEVICE_MAX_WORK_GROUP_SIZE),
              device_info<cl_ulong>(device_.get(), CL_DEVICE_LOCAL_MEM_SIZE),
              device_info<cl_ulong>(device_.get(), CL_DEVICE_MAX_MEM_ALLOC_SIZE),
              device.version()} {}

Runtime& Runtime::of(const Device& device) {
  const std::shared_ptr<Runtime>& runtime = DeviceState::of(device).opencl;
  if (!runtime) throw InvalidArgument(fmt::format("{} is not a single OpenCL device", device.id()));
  return *runtime;
}

void Runtime::warm_up() {
  fork_guard.enter();
  if (is_warm_) return;
  const std::scoped_lock lock(warm_up_mutex_);
  if (is_warm_) return;
  const Context context({device_});
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = api().clCreateCommandQueue(context.get(), device(), 0, &status);
  check(status, "clCreateCommandQueue");
  queue_ = own(queue, api().clReleaseCommandQueue);
  context_ = context;
  is_warm_ = true;
}

cl_context Runtime::context() {
  warm_up();
  return context_->get();
}

cl_command_queue Runtime::queue() {
  warm_up();
  return queue_.get();
}

cl_program Runtime::program(std::string_view source, std::string_view options) {
  warm_up();
  const std::string flags(options);
  std::string text = fmt::format("{}\n{}", flags, source);
  const std::scoped_lock lock(programs_mutex_);
  if (const auto found = programs_.find(text); found != programs_.end()) return found->second.get();

  const std::string key = compiler_identity(device_) + text;
  Shared<cl_program> program;
  if (const std::optional<std::string> binary = load_binary(key)) {
    program = build_from_binary(context(), device(), *binary, flags);
  }
  if (!program) {
    program = build_from_source(context(), device(), source, flags);
    if (!cache_file(key).empty()) store_binary(key, binary_of(program.get()));
  }
  return programs_.emplace(std::move(text), std::move(program)).first->second.get();
}

void Runtime::finish() { check(api().clFinish(queue()), "clFinish"); }

Allocation::Allocation(const Device& device, std::size_t bytes) {
  cl_context context = Runtime::of(device).context();
  if (bytes == 0) return;
  // NVIDIA's driver grants any size, and fails only when the buffer is used.
  cl_int status = CL_INVALID_BUFFER_SIZE;
  cl_mem memory = std::cmp_greater(bytes, device.info().memory_bytes)
                      ? nullptr
                      : api().clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  if (status != CL_SUCCESS)
    fail(status, fmt::format("allocating {} bytes on {}", bytes, device.id()));
  DeviceState::of(device).memory->add(static_cast<std::int64_t>(bytes));
  memory_ = {memory, Release{DeviceState::share(device), bytes}};
}

void Allocation::Release::operator()(cl_mem memory) const noexcept {
  if (!fork_guard.forked()) api().clReleaseMemObject(memory);
  device->memory->add(-static_cast<std::int64_t>(bytes));
}

cl_command_queue Allocation::queue() const { return memory_.get_deleter().device->opencl->queue(); }

void Allocation::write(std::size_t offset, std::span<const std::byte> from) {
  if (from.empty()) return;
  check(api().clEnqueueWriteBuffer(queue(), get(), CL_TRUE, offset, from.size(), from.data(), 0,
                                   nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

void Allocation::read(std::size_t offset, std::span<std::byte> to) const {
  if (to.empty()) return;
  check(api().clEnqueueReadBuffer(queue(), get(), CL_TRUE, offset, to.size(), to.data(), 0, nullptr,
                                  nullptr),
        "clEnqueueReadBuffer");
}

void Allocation::fill(std::span<const std::byte> pattern) {
  if (bytes() == 0) return;
  if (memory_.get_deleter().device->opencl->limits().version < opencl_1_2) {
    // There is no fill before 1.2, so the pattern is spread by doubling.
    write(0, pattern);
    for (std::size_t done = pattern.size(); done < bytes(); done *= 2) {
      check(api().clEnqueueCopyBuffer(queue(), get(), get(), 0, done,
                                      std::min(done, bytes() - done), 0, nullptr, nullptr),
            "clEnqueueCopyBuffer");
    }
    return;
  }
  check(api().clEnqueueFillBuffer(queue(), get(), pattern.data(), pattern.size(), 0, bytes(), 0,
                                  nullptr, nullptr),
        "clEnqueueFillBuffer");
}

Kernel::Kernel(const Device& device, std::string_view source, std::string name,
               std::string_view options)
    : device_(device), name_(std::move(name)) {
  cl_program program = Runtime::of(device).program(source, options);
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = api().clCreateKernel(program, name_.c_str(), &status);
  if (status != CL_SUCCESS) fail(status, "creating the kernel " + name_);
  kernel_ = own(kernel, api().clReleaseKernel);
}

std::size_t Kernel::max_lanes() const {
  return query<std::size_t>(api().clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE,
                            kernel_.get(), Runtime::of(device_).device());
}

void Kernel::set_bytes(cl_uint index, std::size_t size, const void* value) const {
  const cl_int status = api().clSetKernelArg(kernel_.get(), index, size, value);
  if (status != CL_SUCCESS) fail(status, fmt::format("setting argument {} of {}", index, name_));
}

void Kernel::enqueue(Grid grid) const {
  if (grid.groups == 0) return;
  cl_command_queue queue = Runtime::of(device_).queue();
  const std::size_t items = grid.groups * grid.lanes;
  const cl_int status = api().clEnqueueNDRangeKernel(queue, kernel_.get(), 1, nullptr, &items,
                                                     &grid.lanes, 0, nullptr, nullptr);
  if (status != CL_SUCCESS) fail(status, fmt::format("launching {} on {}", name_, device_.id()));
  // A driver may hold work back until a flush, and callers overlap it with their own.
  check(api().clFlush(queue), "clFlush");
}

}  // namespace kalta::opencl
