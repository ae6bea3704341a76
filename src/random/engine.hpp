#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "random/settings.hpp"

namespace kalta::random {

/// A job, and where its outputs go.
struct Piece {
  Kind kind;
  Job job;
  const Output& output;
  std::size_t first_byte;
  std::size_t bytes;
};

/// Holds one stream's state on one device, and runs its jobs. Each call that a generator serves is
/// a begin, then any of the rest, then an end.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Throws StatusError if the engine cannot write to `output`.
  virtual void begin(const Output& output) = 0;
  /// Puts the stream at its offset.
  virtual void restart(const Settings& settings) = 0;
  /// `cells` stay valid until the next call of this.
  virtual void set_poisson_cells(std::span<const double> cells) = 0;
  /// The most outputs in one piece, a multiple of 4.
  [[nodiscard]] virtual u32 piece_limit() const = 0;
  virtual void run(const Piece& piece) = 0;
  virtual void end() = 0;
};

std::unique_ptr<Engine> make_cpu_engine(const Execution& execution);

/// For a single CUDA or OpenCL device.
std::unique_ptr<Engine> make_device_engine(const Execution& execution);

}  // namespace kalta::random
