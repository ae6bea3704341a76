#include "backend/portable/worker.hpp"
#include "core/float64.hpp"

namespace kalta::kernels {
namespace {

thread_local detail::Monitor* current_monitor = nullptr;

/// Growing a vector would copy what is no longer wanted.
double* room(detail::Array<double>& memory, std::int64_t size) {
  if (std::ssize(memory) < size) {
    memory = detail::Array<double>();
    memory.resize(size);
  }
  return memory.data();
}

}  // namespace

void poll_host_job() {
  // A progress callback may run a job of its own on this thread.
  detail::Monitor* monitor = current_monitor;
  monitor->poll();
  current_monitor = monitor;
}

void work_on_cpu(const Job& job, const BatchView& rows, detail::Monitor& monitor,
                 const NextPiece& next) {
  const CpuEntryPoint kernel = cpu_entry_point(job.kernel);
  Sizer sizer(job, rows);
  detail::Array<double> copy;
  detail::Array<double> scratch;
  while (const Piece* piece = next()) {
    current_monitor = &monitor;
    double* out = piece->out;
    for (std::int64_t row = piece->first; row < piece->first + piece->size; ++row) {
      const Offsets sizes = sizer(row);
      const double* values = detail::float64_in_place(rows[row]);
      if (values == nullptr) {
        detail::copy_as_float64(rows[row], room(copy, sizes.values));
        values = copy.data();
      }
      kernel({values, sizes.values, job.parameters.data(), std::ssize(job.parameters), out,
              room(scratch, sizes.scratch)});
      out += sizes.out;
    }
  }
}

}  // namespace kalta::kernels
