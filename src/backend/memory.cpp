#include "backend/memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "core/device_state.hpp"
#include "kalta/error.hpp"

namespace kalta {
namespace {

constexpr double not_set = -1;
std::atomic<double> budget_gb = not_set;

bool is_budget(double gigabytes) { return std::isfinite(gigabytes) && gigabytes >= 0; }

}  // namespace

double memory_budget_gb() {
  if (const double chosen = budget_gb; chosen != not_set) return chosen;
  const char* variable = std::getenv("KALTA_MEMORY_BUDGET_GB");
  const std::string_view text = variable == nullptr ? "" : variable;
  if (text.empty()) return 0;
  double gigabytes = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), gigabytes);
  if (error != std::errc() || end != text.data() + text.size() || !is_budget(gigabytes)) {
    throw InvalidArgument(fmt::format(
        "KALTA_MEMORY_BUDGET_GB is '{}'; use a number such as 1.5, or 0 for no limit", text));
  }
  return gigabytes;
}

void set_memory_budget_gb(double gigabytes) {
  if (!is_budget(gigabytes)) {
    throw InvalidArgument(fmt::format(
        "set_memory_budget_gb: the budget is {}; use a positive number, or 0 for no limit",
        gigabytes));
  }
  budget_gb = gigabytes;
}

namespace detail {

MemoryLedger& memory_ledger(const Device& device) { return *DeviceState::of(device).memory; }

std::int64_t within_budget(std::int64_t available) {
  // The rest is for the driver, and for other programs where the free amount cannot be asked.
  constexpr double usable_share = 0.8;
  const double spare = usable_share * static_cast<double>(available);
  const double chosen = memory_budget_gb() * 1e9;
  return std::llround(chosen > 0 ? std::min(chosen, spare) : spare);
}

}  // namespace detail
}  // namespace kalta
