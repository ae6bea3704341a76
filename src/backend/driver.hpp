#pragma once

// What the library asks of a back end, and the list of them.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/distances/comparer.hpp"
#include "backend/join/channel_searcher.hpp"
#include "backend/join/row_measurer.hpp"
#include "backend/join/searcher.hpp"
#include "backend/join/tuning.hpp"
#include "backend/random/queue.hpp"
#include "kalta/device.hpp"

namespace kalta::kernels {
class PieceQueue;
}  // namespace kalta::kernels

namespace kalta::backend {

/// The parts of an id such as "opencl:1/4#2" or "cpu/2@0+3".
struct DeviceId {
  int index = 0;
  std::optional<int> units;
  std::vector<int> places;
  std::optional<int> serial;
};

[[noreturn]] void refuse_malformed_id();

/// What automatic choice knows of a usable GPU.
struct Gpu {
  std::string id;
  int compute_units = 0;
  double clock_ghz = 0;
  /// Float32 throughput over float64 throughput.
  double fp64_ratio = 0;
  bool is_nvidia = false;
  /// Making its context and loading or compiling its kernels, unless that has been done.
  double warm_up_seconds = 0;
};

class Driver {
 public:
  virtual ~Driver() = default;

  [[nodiscard]] virtual Backend backend() const = 0;
  /// As in "OpenCL".
  [[nodiscard]] virtual std::string_view title() const = 0;

  /// At least one device. Throws DeviceUnavailable with the reason if there is none.
  [[nodiscard]] virtual std::vector<DeviceInfo> list_devices() const = 0;
  /// Throws DeviceUnavailable if it is absent or unfit.
  [[nodiscard]] virtual Device open(const DeviceId& id) const = 0;
  /// None if its devices have no parts.
  [[nodiscard]] virtual std::vector<Device> partition(const Device& /*device*/,
                                                      const Partition& /*how*/) const {
    return {};
  }

  /// The usable GPUs. Throws as list_devices does.
  [[nodiscard]] virtual std::vector<Gpu> gpus() const { return {}; }
  /// The least time before any of them could work; 0 once the driver has been called.
  [[nodiscard]] virtual double start_seconds() const { return 0; }

  /// The most that a job may hold on a device, in one buffer or in all.
  [[nodiscard]] virtual std::int64_t most_bytes(const Device& device) const = 0;

  // Each of these belongs to the thread that asks for it.

  [[nodiscard]] virtual bool can_screen(const Device& /*device*/) const { return false; }
  [[nodiscard]] virtual std::unique_ptr<join::Searcher> make_searcher(
      const Device& device, const join::Settings& settings, const join::Tuning& tuning) const = 0;
  [[nodiscard]] virtual std::unique_ptr<join::ChannelSearcher> make_channel_searcher(
      const Device& device, const join::Settings& settings) const = 0;
  [[nodiscard]] virtual std::unique_ptr<join::RowMeasurer> make_row_measurer(
      const Device& device, const join::RowJob& job) const = 0;
  /// `operation` and `monitor` must outlive it. Use it inside an arena.
  [[nodiscard]] virtual std::unique_ptr<distances::Comparer> make_comparer(
      const Device& device, distances::Comparison comparison, std::string_view operation,
      runtime::Monitor& monitor) const = 0;
  /// Null if the device's memory is the host's.
  [[nodiscard]] virtual std::unique_ptr<random::Queue> make_random_queue(
      const Device& /*device*/) const {
    return nullptr;
  }

  /// How many of so many threads can feed a device with portable kernels at once.
  [[nodiscard]] virtual int portable_workers(int threads) const = 0;
  /// One thread's share of a portable job.
  virtual void run_portable(const Device& device, kernels::PieceQueue& pieces) const = 0;
};

/// In the order in which automatic choice prefers them.
std::span<const Driver* const> drivers();

/// Throws InvalidArgument for Backend::automatic, or a value outside the enumeration.
const Driver& driver_of(Backend backend);
inline const Driver& driver_of(const Device& device) { return driver_of(device.backend()); }

}  // namespace kalta::backend
