#include "backend/driver.hpp"

#include "backend/cpu/devices.hpp"
#include "backend/cpu/distances/comparer.hpp"
#include "backend/cpu/join/channels.hpp"
#include "backend/cpu/join/rows.hpp"
#include "backend/cpu/join/searcher.hpp"
#include "backend/portable/worker.hpp"

namespace kalta::cpu {
namespace {

/// `places` is empty, or the first unit of a run, or every unit.
Device open_part(int units, std::vector<int> places) {
  const Device unbound = unbound_part(units);
  if (places.empty()) return unbound;
  if (places.size() == 1 && places.front() < whole().compute_units()) {
    while (std::ssize(places) < units) places.push_back(places.back() + 1);
  }
  const Device bound = bound_part(places);
  if (bound.compute_units() != units) backend::refuse_malformed_id();
  return bound;
}

class CpuDriver final : public backend::Driver {
 public:
  [[nodiscard]] Backend backend() const override { return Backend::cpu; }
  [[nodiscard]] std::string_view title() const override { return "CPU"; }
  [[nodiscard]] std::vector<DeviceInfo> list_devices() const override { return {whole().info()}; }

  [[nodiscard]] Device open(const backend::DeviceId& id) const override {
    if (id.index != 0 || id.serial) backend::refuse_malformed_id();
    return id.units ? open_part(*id.units, id.places) : whole();
  }

  [[nodiscard]] std::vector<Device> partition(const Device& device,
                                              const Partition& how) const override {
    return cpu::partition(device, how);
  }

  [[nodiscard]] std::int64_t most_bytes(const Device& device) const override {
    return device.memory_bytes();
  }

  [[nodiscard]] std::unique_ptr<join::Searcher> make_searcher(
      const Device& /*device*/, const join::Settings& settings,
      const join::Tuning& /*tuning*/) const override {
    return cpu::make_searcher(settings);
  }

  [[nodiscard]] std::unique_ptr<join::ChannelSearcher> make_channel_searcher(
      const Device& /*device*/, const join::Settings& settings) const override {
    return cpu::make_channel_searcher(settings);
  }

  [[nodiscard]] std::unique_ptr<join::RowMeasurer> make_row_measurer(
      const Device& /*device*/, const join::RowJob& job) const override {
    return cpu::make_row_measurer(job);
  }

  [[nodiscard]] std::unique_ptr<distances::Comparer> make_comparer(
      const Device& device, distances::Comparison comparison, std::string_view /*operation*/,
      runtime::Monitor& monitor) const override {
    return cpu::make_comparer(device, comparison, monitor);
  }

  [[nodiscard]] int portable_workers(int threads) const override { return threads; }
  void run_portable(const Device& /*device*/, kernels::PieceQueue& pieces) const override {
    kernels::work_on_cpu(pieces);
  }
};

}  // namespace

const backend::Driver& driver() {
  static const auto* const driver = new CpuDriver;  // Other threads may use it during exit.
  return *driver;
}

}  // namespace kalta::cpu
