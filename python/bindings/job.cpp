#include <cxxabi.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "bindings.hpp"

namespace kalta::python {
namespace {

std::atomic<int> threads_in_library = 0;
std::atomic<int> threads_in_callbacks = 0;
std::atomic<bool> are_callbacks_over = false;

bool is_main_thread() { return syscall(SYS_gettid) == getpid(); }

void wait_for_none(const std::atomic<int>& threads, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (threads > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Runs while daemon threads can still have the GIL. One that asked for it later, in a callback,
/// would never return to end its job, whose workers would then outlive the thread pool.
void end_callbacks() {
  are_callbacks_over = true;
  const nb::gil_scoped_release released;
  wait_for_none(threads_in_callbacks, std::chrono::seconds(5));
}

std::stop_source& exiting() {
  static auto* const source = new std::stop_source;  // Jobs may outlast static objects.
  return *source;
}

/// Stops the jobs of daemon threads, as a driver may crash if it is in use while the process exits.
void stop_jobs() {
  exiting().request_stop();
  wait_for_none(threads_in_library, std::chrono::seconds(60));  // Compiling cannot be stopped.
}

/// An exiting interpreter ends a daemon thread that asks for the GIL by unwinding it, which would
/// abort the process. Such a thread waits here for the end instead.
template <class Call>
void survive_exit(Call call) {
  try {
    call();
  } catch (abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// Gives up the GIL for as long as it lives.
class ReleasedGil {
 public:
  ReleasedGil() { release(); }
  ~ReleasedGil() { take(); }
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  /// Holds the GIL during `call`, which must be made on the thread that gave it up.
  void call_python(const std::function<void()>& call) {
    struct Count {
      Count() { ++threads_in_callbacks; }
      ~Count() { --threads_in_callbacks; }
    } const count;
    if (are_callbacks_over && !is_main_thread()) return;
    take();
    try {
      survive_exit(std::cref(call));
    } catch (...) {
      release();
      throw;
    }
    release();
  }

 private:
  void release() {
    ++threads_in_library;
    state_ = PyEval_SaveThread();
  }

  void take() {
    --threads_in_library;
    survive_exit([&] { PyEval_RestoreThread(state_); });
  }

  PyThreadState* state_ = nullptr;
};

}  // namespace

Job::Job(const std::optional<Device>& device, int threads, nb::object on_progress)
    : device_(device ? *device : Device()),
      threads_(threads),
      on_progress_(std::move(on_progress)) {}

void Job::run_released(const std::function<void(const Execution&)>& work) const {
  const bool has_listener = !on_progress_.is_none();
  ReleasedGil gil;
  Execution execution{.device = device_, .threads = threads_, .stop = exiting().get_token()};
  // Python handles signals on the main thread alone.
  if (has_listener || is_main_thread()) {
    execution.on_progress = [&](const Progress& progress) {
      gil.call_python([&] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        if (has_listener) on_progress_(progress.fraction);
      });
    };
  }
  execution.on_warning = [&](std::string_view message) {
    gil.call_python([&] {
      if (PyErr_WarnEx(PyExc_RuntimeWarning, std::string(message).c_str(), 2) != 0) {
        throw nb::python_error();
      }
    });
  };
  work(execution);
}

KALTA_BINDINGS(job, m) {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(end_callbacks));
  Py_AtExit(stop_jobs);
  pthread_atfork(nullptr, nullptr, [] { threads_in_library = threads_in_callbacks = 0; });
  nb::class_<Job>(m, "Job").def(nb::init<const std::optional<Device>&, int, nb::object>(),
                                "device"_a.none(), "threads"_a, "on_progress"_a.none());
}

}  // namespace kalta::python
