// Turns an id such as "cuda:0,cpu/2" into a Device, and a Device into its parts.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "backend/cpu/devices.hpp"
#include "backend/cuda/devices.hpp"
#include "backend/opencl/devices.hpp"
#include "core/device_state.hpp"
#include "kalta/error.hpp"

namespace kalta {
namespace {

[[noreturn]] void throw_malformed() {
  throw DeviceUnavailable(
      "it is not a device id; use auto, cpu, cuda:0, opencl:0, a part such as cpu/2 or opencl:0/2, "
      "or a comma list");
}

/// Takes `mark` and the number after it off the front of `text`, if `text` begins with `mark`.
std::optional<int> take_number(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return std::nullopt;
  int number = 0;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
  if (error != std::errc() || number < 0) throw_malformed();
  text.remove_prefix(end - text.data());
  return number;
}

Device automatic() {
  DeviceInfo info = cpu::whole().info();
  info.id = "auto";
  info.name = "the fastest device for each job";
  info.backend = Backend::automatic;
  return detail::DeviceState::wrap({.info = std::move(info)});
}

/// `places` is empty, or the first unit of a run, or every unit.
Device open_cpu_part(int units, std::vector<int> places) {
  const Device unbound = cpu::unbound_part(units);
  if (places.empty()) return unbound;
  if (places.size() == 1 && places.front() < cpu::whole().compute_units()) {
    while (std::ssize(places) < units) places.push_back(places.back() + 1);
  }
  const Device bound = cpu::bound_part(places);
  if (bound.compute_units() != units) throw_malformed();
  return bound;
}

Device open_single(std::string_view id) {
  if (id == "auto") return automatic();
  const std::string_view backend = id.substr(0, id.find_first_of(":/"));
  id.remove_prefix(backend.size());
  const int index = take_number(id, ':').value_or(0);
  const std::optional<int> units = take_number(id, '/');
  std::vector<int> places;
  for (char mark = '@'; const std::optional<int> place = take_number(id, mark); mark = '+') {
    places.push_back(*place);
  }
  const std::optional<int> serial = units ? take_number(id, '#') : std::nullopt;
  if (!id.empty() || (!units && !places.empty())) throw_malformed();

  if (backend == "cpu" && index == 0 && !serial) {
    return units ? open_cpu_part(*units, places) : cpu::whole();
  }
  if (backend == "cuda") {
    if (units)
      throw DeviceUnavailable(fmt::format("CUDA devices have no parts; use cuda:{}", index));
    return cuda::open(index);
  }
  if (backend == "opencl" && places.empty()) {
    if (serial) return opencl::find_part(fmt::format("opencl:{}/{}#{}", index, *units, *serial));
    return units ? opencl::open_first_part(index, *units) : opencl::open(index);
  }
  throw_malformed();
}

Device open_member(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  std::string id(text);
  std::ranges::transform(id, id.begin(), [](unsigned char c) { return std::tolower(c); });
  try {
    return open_single(id);
  } catch (const Error& error) {
    throw DeviceUnavailable(fmt::format("device '{}' is unavailable: {}", text, error.what()));
  }
}

Device open_list(std::string_view ids) {
  std::vector<Device> members;
  for (std::size_t start = 0; start <= ids.size();) {
    const std::size_t end = std::min(ids.find(',', start), ids.size());
    members.push_back(open_member(ids.substr(start, end - start)));
    start = end + 1;
  }
  return members.size() == 1 ? members.front() : Device::join(members);
}

}  // namespace

Device::Device(std::string_view id) : Device(open_list(id)) {}

std::vector<Device> Device::partition(const Partition& how) const {
  if (state_->members.empty() && backend() == Backend::cpu) return cpu::partition(*this, how);
  if (state_->opencl) return opencl::partition(*this, how);
  throw InvalidArgument(
      fmt::format("partition: {} has no parts; use cpu or a single OpenCL device", id()));
}

}  // namespace kalta
