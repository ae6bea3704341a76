#include <map>
#include <mutex>

#include "backend/opencl/query.hpp"
#include "kalta/opencl.hpp"

namespace kalta::opencl {

using Callback = decltype(ContextOptions::on_error);

/// A context can outlive our reference to it, so the driver is given a number to call back with,
/// never a pointer. A report for a number that has gone is dropped.
class Subscription {
 public:
  explicit Subscription(const Callback& callback) {
    if (!callback) return;
    fork_guard.enter();
    const std::scoped_lock lock(table().mutex);
    number_ = ++table().last_number;
    table().callbacks[number_] = std::make_shared<const Callback>(callback);
  }

  ~Subscription() {
    if (number_ == 0 || fork_guard.forked()) return;
    // What the callback holds is destroyed after the lock is released.
    const std::shared_ptr<const Callback> callback = find(number_);
    const std::scoped_lock lock(table().mutex);
    table().callbacks.erase(number_);
  }

  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;

  [[nodiscard]] auto function() const { return number_ == 0 ? nullptr : &deliver; }
  [[nodiscard]] void* user_data() const { return reinterpret_cast<void*>(number_); }

 private:
  struct Table {
    std::mutex mutex;
    std::uintptr_t last_number = 0;
    std::map<std::uintptr_t, std::shared_ptr<const Callback>> callbacks;
  };

  static Table& table() {
    static auto* const table = new Table;  // A driver's thread may report during exit.
    return *table;
  }

  static std::shared_ptr<const Callback> find(std::uintptr_t number) {
    const std::scoped_lock lock(table().mutex);
    const auto found = table().callbacks.find(number);
    return found == table().callbacks.end() ? nullptr : found->second;
  }

  static void deliver(const char* text, const void* data, std::size_t size, void* number) {
    try {
      if (const auto callback = find(reinterpret_cast<std::uintptr_t>(number))) {
        (*callback)(text == nullptr ? "" : text,
                    {static_cast<const std::byte*>(data), data == nullptr ? 0 : size});
      }
    } catch (...) {
      // An exception cannot pass through the driver's C code.
    }
  }

  std::uintptr_t number_ = 0;
};

namespace {

std::vector<cl_context_properties> property_list(const Platform& platform,
                                                 const ContextOptions& options) {
  const auto handle = reinterpret_cast<cl_context_properties>(platform.get());
  std::vector<cl_context_properties> list = {CL_CONTEXT_PLATFORM, handle};
  for (const auto& [name, value] : options.properties) {
    if (name == CL_CONTEXT_PLATFORM && value == handle) continue;
    if (name == 0 || name == CL_CONTEXT_PLATFORM) {
      throw InvalidArgument(
          "OpenCL context: leave the terminator and CL_CONTEXT_PLATFORM out of the properties");
    }
    list.insert(list.end(), {name, value});
  }
  list.push_back(0);
  return list;
}

std::vector<ComputeDevice> devices_of(cl_context context) {
  std::vector<ComputeDevice> devices;
  for (cl_device_id device :
       query_list<cl_device_id>(api().clGetContextInfo, CL_CONTEXT_DEVICES, context)) {
    devices.emplace_back(device, Ownership::retain);
  }
  if (devices.empty()) fail(CL_DEVICE_NOT_FOUND, "finding a context's devices");
  return devices;
}

}  // namespace

struct Context::Reference {
  explicit Reference(const Callback& on_error) : errors(on_error) {}

  // These two outlive the handle.
  Subscription errors;
  std::vector<ComputeDevice> devices;
  Shared<cl_context> handle;
};

Context::Context(std::shared_ptr<const Reference> reference) noexcept
    : reference_(std::move(reference)) {}

Context::Context(const std::vector<ComputeDevice>& devices, const ContextOptions& options) {
  if (devices.empty()) throw InvalidArgument("OpenCL context: give at least one device");
  const Platform platform = devices.front().platform();
  std::vector<cl_device_id> handles;
  for (const ComputeDevice& device : devices) {
    if (device.platform() != platform) {
      throw InvalidArgument(fmt::format("OpenCL context: {} and {} are of different platforms",
                                        devices.front().name(), device.name()));
    }
    handles.push_back(device.get());
  }
  const auto reference = std::make_shared<Reference>(options.on_error);
  cl_int status = CL_SUCCESS;
  cl_context handle =
      api().clCreateContext(property_list(platform, options).data(), handles.size(), handles.data(),
                            reference->errors.function(), reference->errors.user_data(), &status);
  check(status, "clCreateContext");
  reference->handle = own(handle, api().clReleaseContext);
  reference->devices = devices;  // Asked for them, PoCL gives a sub-device's root instead.
  reference_ = reference;
}

Context::Context(cl_context handle, Ownership ownership) {
  not_null(handle, "context");
  const auto reference = std::make_shared<Reference>(nullptr);
  if (ownership == Ownership::retain) check(api().clRetainContext(handle), "clRetainContext");
  reference->handle = own(handle, api().clReleaseContext);
  reference->devices = devices_of(handle);
  reference_ = reference;
}

Context Platform::create_context(DeviceType type, const ContextOptions& options) const {
  if (devices(type).empty()) {
    fail(CL_DEVICE_NOT_FOUND, "creating a context", name() + " has no device of that type");
  }
  const auto reference = std::make_shared<Context::Reference>(options.on_error);
  cl_int status = CL_SUCCESS;
  cl_context handle = api().clCreateContextFromType(
      property_list(*this, options).data(), static_cast<cl_device_type>(type),
      reference->errors.function(), reference->errors.user_data(), &status);
  check(status, "clCreateContextFromType");
  reference->handle = own(handle, api().clReleaseContext);
  reference->devices = devices_of(handle);
  return Context(reference);
}

cl_context Context::get() const noexcept { return reference_->handle.get(); }

cl_context Context::retain() const {
  check(api().clRetainContext(get()), "clRetainContext");
  return get();
}

int Context::reference_count() const {
  return query<int>(api().clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT, get());
}

const std::vector<ComputeDevice>& Context::devices() const noexcept { return reference_->devices; }

Platform Context::platform() const { return devices().front().platform(); }

}  // namespace kalta::opencl
