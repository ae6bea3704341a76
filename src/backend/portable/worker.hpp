#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "backend/portable/run.hpp"
#include "runtime/array.hpp"
#include "runtime/monitor.hpp"

namespace kalta::kernels {

/// Gives each series' length and needs, and asks the job again only when the length changes.
class Sizer {
 public:
  Sizer(const Job& job, const BatchView& rows) : job_(job), rows_(rows) {}

  /// The sizes of one series' values, outputs and scratch.
  Offsets operator()(std::int64_t row) {
    const std::int64_t length =
        rows_.shortest() == rows_.longest() ? rows_.longest() : rows_[row].size();
    if (length != length_) needs_ = job_.needs(length);
    length_ = length;
    return {length, needs_.outputs, needs_.scratch};
  }

  /// That of the last series asked about.
  [[nodiscard]] double nanoseconds() const { return needs_.nanoseconds; }

 private:
  const Job& job_;
  const BatchView& rows_;
  std::int64_t length_ = -1;
  Needs needs_;
};

inline Offsets operator+(const Offsets& a, const Offsets& b) {
  return {a.values + b.values, a.out + b.out, a.scratch + b.scratch};
}

/// Consecutive series that a worker takes at once.
struct Piece {
  std::int64_t first = 0;
  std::int64_t size = 0;
  Offsets totals{};
  double nanoseconds = 0;
  double* out = nullptr;

  [[nodiscard]] std::int64_t doubles() const { return totals.values + totals.out + totals.scratch; }
};

/// A piece as a GPU gets it. One buffer holds the values, then the outputs, then the scratch.
class PackedPiece {
 public:
  void pack(const Job& job, const BatchView& rows, const Piece& piece);

  /// Those of each series in the buffer, then the ends.
  std::vector<Offsets> offsets;
  /// The caller's own memory, where that already has this form.
  std::span<const double> values;

 private:
  runtime::Array<double> copy_;
};

inline constexpr Pass only_pass{0, 0, INT32_MAX, 0, 1};

/// One thread's view of a job's pieces.
class PieceQueue {
 public:
  PieceQueue(const Job& job, const BatchView& rows, std::span<const Piece> pieces,
             std::atomic<std::size_t>& taken, runtime::Monitor& monitor)
      : job(job), rows(rows), pieces_(pieces), taken_(taken), monitor_(monitor) {}

  /// Null after the last. It counts the one before as done.
  const Piece* next();

  /// Launches that each take the piece a fraction of a second further on this device.
  [[nodiscard]] std::vector<Pass> passes(const Device& device) const;

  const Job& job;
  const BatchView& rows;

 private:
  std::span<const Piece> pieces_;
  std::atomic<std::size_t>& taken_;
  runtime::Monitor& monitor_;
  const Piece* current_ = nullptr;
};

// Each is one thread's work, and keeps its memory from piece to piece.
void work_on_cpu(PieceQueue& pieces);
void work_on_cuda(const Device& device, PieceQueue& pieces);
void work_on_opencl(const Device& device, PieceQueue& pieces);

}  // namespace kalta::kernels
