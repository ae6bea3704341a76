#include <cxxabi.h>
#include <unistd.h>

#include "bindings.hpp"

namespace kalta::python {
namespace {

/// Gives up the GIL for as long as it lives.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ~ReleasedGil() { take(); }
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  /// Holds the GIL during `call`, which must be made on the thread that gave it up.
  void call_python(const std::function<void()>& call) {
    take();
    try {
      call();
    } catch (const std::exception&) {
      state_ = PyEval_SaveThread();
      throw;
    }
    state_ = PyEval_SaveThread();
  }

 private:
  void take() noexcept {
    try {
      PyEval_RestoreThread(state_);
    } catch (abi::__forced_unwind&) {
      // An exiting interpreter ends a daemon thread by unwinding it, which would abort the process.
      while (true) pause();
    }
  }

  PyThreadState* state_;
};

}  // namespace

Job::Job(const std::optional<Device>& device, int threads, nb::object on_progress)
    : device_(device ? *device : Device()),
      threads_(threads),
      on_progress_(std::move(on_progress)) {}

void Job::run_released(const std::function<void(const Execution&)>& work) const {
  ReleasedGil gil;
  Execution execution{.device = device_, .threads = threads_};
  execution.on_progress = [&](const Progress& progress) {
    gil.call_python([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!on_progress_.is_none()) on_progress_(progress.fraction);
    });
  };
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
  nb::class_<Job>(m, "Job").def(nb::init<const std::optional<Device>&, int, nb::object>(),
                                "device"_a.none(), "threads"_a, "on_progress"_a.none());
}

}  // namespace kalta::python
