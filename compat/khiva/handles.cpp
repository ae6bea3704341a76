#include "handles.hpp"

#include <pthread.h>

#include <limits>
#include <map>
#include <mutex>

#include "failure.hpp"

namespace khiva {
namespace {

using Entries = std::map<std::uintptr_t, SharedArray>;

/// Far from small numbers, and on 64-bit machines from every address.
constexpr std::uintptr_t first_handle = std::numeric_limits<std::uintptr_t>::max() / 4 + 1;

struct Registry {
  std::mutex mutex;
  Entries entries;
  std::uintptr_t next = first_handle;

  /// The mutex must be held.
  Entries::iterator find(const khiva_array* slot, std::string_view name) {
    if (slot == nullptr || *slot == nullptr) fail(KHIVA_ERROR_HANDLE, "{} is a null handle", name);
    const auto handle = reinterpret_cast<std::uintptr_t>(*slot);
    const auto entry = entries.find(handle);
    if (entry != entries.end()) return entry;
    if (handle >= first_handle && handle < next) {
      fail(KHIVA_ERROR_HANDLE, "{} has been deleted", name);
    }
    fail(KHIVA_ERROR_HANDLE, "{} is not a handle from this library; use create_array", name);
  }
};

/// Never destroyed, since garbage collectors delete arrays while the process exits.
Registry& registry() {
  static Registry* const instance = [] {
    // A child must not inherit the mutex locked by a thread that it lacks.
    const auto unlock = [] { registry().mutex.unlock(); };
    pthread_atfork([] { registry().mutex.lock(); }, unlock, unlock);
    return new Registry;
  }();
  return *instance;
}

}  // namespace

SharedArray borrow(const khiva_array* slot, std::string_view name) {
  const std::scoped_lock lock(registry().mutex);
  return registry().find(slot, name)->second;
}

void publish(std::span<Array> arrays, std::span<khiva_array* const> slots) {
  const std::scoped_lock lock(registry().mutex);
  Entries fresh;
  for (Array& array : arrays) {
    fresh.emplace(registry().next++, std::make_shared<const Array>(std::move(array)));
  }
  auto slot = slots.begin();
  for (const auto& entry : fresh) **slot++ = reinterpret_cast<khiva_array>(entry.first);
  registry().entries.merge(fresh);
}

void replace(const khiva_array* slot, Array array) {
  SharedArray other = std::make_shared<const Array>(std::move(array));
  const std::scoped_lock lock(registry().mutex);
  registry().find(slot, "array")->second.swap(other);
}

void release(const khiva_array* slot) {
  Entries::node_type freed_after_the_lock;
  const std::scoped_lock lock(registry().mutex);
  freed_after_the_lock = registry().entries.extract(registry().find(slot, "array"));
}

}  // namespace khiva
