// Turns an id such as "cuda:0,cpu/2" into a Device, and a Device into its parts.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "backend/cpu/devices.hpp"
#include "backend/driver.hpp"
#include "core/device_state.hpp"
#include "kalta/error.hpp"

namespace kalta {

void backend::refuse_malformed_id() {
  throw DeviceUnavailable(
      "it is not a device id; use auto, cpu, cuda:0, opencl:0, a part such as cpu/2 or opencl:0/2, "
      "or a comma list");
}

namespace {

/// Takes `mark` and the number after it off the front of `text`, if `text` begins with `mark`.
std::optional<int> take_number(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return std::nullopt;
  int number = 0;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
  if (error != std::errc() || number < 0) backend::refuse_malformed_id();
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

Device open_single(std::string_view text) {
  if (text == "auto") return automatic();
  const std::string_view name = text.substr(0, text.find_first_of(":/"));
  text.remove_prefix(name.size());
  backend::DeviceId id{.index = take_number(text, ':').value_or(0),
                       .units = take_number(text, '/')};
  for (char mark = '@'; const std::optional<int> place = take_number(text, mark); mark = '+') {
    id.places.push_back(*place);
  }
  if (id.units) id.serial = take_number(text, '#');
  if (!text.empty() || (!id.units && !id.places.empty())) backend::refuse_malformed_id();
  for (const backend::Driver* driver : backend::drivers()) {
    if (to_string(driver->backend()) == name) return driver->open(id);
  }
  backend::refuse_malformed_id();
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
  if (state_->members.empty() && !is_auto()) {
    if (std::vector<Device> parts = backend::driver_of(*this).partition(*this, how); !parts.empty())
      return parts;
  }
  throw InvalidArgument(
      fmt::format("partition: {} has no parts; use cpu or a single OpenCL device", id()));
}

}  // namespace kalta
