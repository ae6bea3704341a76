#include "backend/opencl/query.hpp"
#include "kalta/opencl.hpp"

namespace kalta::opencl {
namespace {

static_assert(sizeof(MotionEstimation) == sizeof(cl_motion_estimation_desc_intel));

bool has_accelerators(const std::vector<ComputeDevice>& devices) {
  return std::ranges::any_of(devices, [](const ComputeDevice& device) {
    return device.has_extension("cl_intel_accelerator");
  });
}

}  // namespace

/// The extension's functions on one platform.
struct AcceleratorFunctions {
  /// The platform's answers mean nothing unless one of `devices` has the extension.
  static AcceleratorFunctions find(const Platform& platform,
                                   const std::vector<ComputeDevice>& devices) {
    if (!has_accelerators(devices)) {
      fail(CL_INVALID_OPERATION, "using an accelerator",
           fmt::format("{} does not support cl_intel_accelerator",
                       devices.size() == 1 ? devices.front().name() : platform.name()));
    }
    return {required_function<clCreateAcceleratorINTEL_fn>(platform, "clCreateAcceleratorINTEL"),
            required_function<clRetainAcceleratorINTEL_fn>(platform, "clRetainAcceleratorINTEL"),
            required_function<clReleaseAcceleratorINTEL_fn>(platform, "clReleaseAcceleratorINTEL"),
            required_function<clGetAcceleratorInfoINTEL_fn>(platform, "clGetAcceleratorInfoINTEL")};
  }

  clCreateAcceleratorINTEL_fn create;
  clRetainAcceleratorINTEL_fn retain;
  clReleaseAcceleratorINTEL_fn release;
  clGetAcceleratorInfoINTEL_fn get_info;
};

struct Accelerator::Reference {
  [[nodiscard]] const AcceleratorFunctions& driver() const {
    fork_guard.enter();
    return functions;
  }

  AcceleratorFunctions functions;
  Context context;  // It outlives the handle.
  Shared<cl_accelerator_intel> handle;
};

Accelerator::Accelerator(const Context& context, const MotionEstimation& descriptor)
    : Accelerator(context, AcceleratorType::motion_estimation,
                  std::as_bytes(std::span(&descriptor, 1))) {}

Accelerator::Accelerator(const Context& context, AcceleratorType type,
                         std::span<const std::byte> descriptor) {
  const AcceleratorFunctions functions =
      AcceleratorFunctions::find(context.platform(), context.devices());
  cl_int status = CL_SUCCESS;
  cl_accelerator_intel handle = functions.create(context.get(), static_cast<cl_uint>(type),
                                                 descriptor.size(), descriptor.data(), &status);
  check(status, "clCreateAcceleratorINTEL");
  reference_ = std::make_shared<const Reference>(
      Reference{functions, context, own(handle, functions.release)});
}

Accelerator::Accelerator(const Platform& platform, cl_accelerator_intel handle,
                         Ownership ownership) {
  not_null(handle, "accelerator");
  const AcceleratorFunctions functions = AcceleratorFunctions::find(platform, platform.devices());
  if (ownership == Ownership::retain) check(functions.retain(handle), "clRetainAcceleratorINTEL");
  const Shared<cl_accelerator_intel> owned = own(handle, functions.release);
  const Context context(query<cl_context>(functions.get_info, CL_ACCELERATOR_CONTEXT_INTEL, handle),
                        Ownership::retain);
  reference_ = std::make_shared<const Reference>(Reference{functions, context, owned});
}

bool Accelerator::is_supported(const Context& context) {
  return has_accelerators(context.devices());
}

cl_accelerator_intel Accelerator::get() const noexcept { return reference_->handle.get(); }

cl_accelerator_intel Accelerator::retain() const {
  check(reference_->driver().retain(get()), "clRetainAcceleratorINTEL");
  return get();
}

int Accelerator::reference_count() const {
  return query<int>(reference_->driver().get_info, CL_ACCELERATOR_REFERENCE_COUNT_INTEL, get());
}

AcceleratorType Accelerator::type() const {
  return query<AcceleratorType>(reference_->driver().get_info, CL_ACCELERATOR_TYPE_INTEL, get());
}

std::vector<std::byte> Accelerator::descriptor() const {
  return query_list<std::byte>(reference_->driver().get_info, CL_ACCELERATOR_DESCRIPTOR_INTEL,
                               get());
}

std::optional<MotionEstimation> Accelerator::motion_estimation() const {
  if (type() != AcceleratorType::motion_estimation) return std::nullopt;
  return query<MotionEstimation>(reference_->driver().get_info, CL_ACCELERATOR_DESCRIPTOR_INTEL,
                                 get());
}

Context Accelerator::context() const { return reference_->context; }

Platform Accelerator::platform() const { return reference_->context.platform(); }

}  // namespace kalta::opencl
