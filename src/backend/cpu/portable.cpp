#include "backend/portable/worker.hpp"
#include "core/float64.hpp"

namespace kalta::kernels {
namespace {

/// Growing a vector would copy what is no longer wanted.
double* room(runtime::Array<double>& memory, std::int64_t size) {
  if (std::ssize(memory) < size) {
    memory = runtime::Array<double>();
    memory.resize(size);
  }
  return memory.data();
}

}  // namespace

void poll_host_job() { runtime::poll(); }

void work_on_cpu(PieceQueue& pieces) {
  const Job& job = pieces.job;
  const BatchView& rows = pieces.rows;
  const CpuEntryPoint kernel = cpu_entry_point(job.kernel);
  Sizer sizer(job, rows);
  runtime::Array<double> copy;
  runtime::Array<double> scratch;
  while (const Piece* piece = pieces.next()) {
    double* out = piece->out;
    for (std::int64_t row = piece->first; row < piece->first + piece->size; ++row) {
      const Offsets sizes = sizer(row);
      const double* values = detail::float64_in_place(rows[row]);
      if (values == nullptr) {
        detail::copy_as_float64(rows[row], room(copy, sizes.values));
        values = copy.data();
      }
      kernel({values, sizes.values, job.parameters.data(), std::ssize(job.parameters), out,
              room(scratch, sizes.scratch), only_pass});
      out += sizes.out;
    }
  }
}

}  // namespace kalta::kernels
