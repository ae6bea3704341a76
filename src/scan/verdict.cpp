#include "scan/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "detect/event.hpp"
#include "table/text.hpp"

namespace kalta {

std::string_view to_string(Verdict verdict) {
  constexpr std::array names{"normal", "unusual", "incomplete"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view to_string(AnomalyKind kind) {
  constexpr std::array names{"shape",     "level",   "spike",    "noise", "stuck",  "outage",
                             "saturated", "missing", "relation", "peers", "pattern"};
  return names.at(static_cast<std::size_t>(kind));
}

namespace scanning {
namespace {

std::string what_was_not_examined(const std::vector<std::string>& unexamined) {
  if (unexamined.size() == 1) return unexamined.front();
  return fmt::format("{} (1 of {} parts that were not examined)", unexamined.front(),
                     unexamined.size());
}

std::string what_was_found(const ScanResult& result) {
  const std::int64_t count = result.significant_count;
  std::string text =
      count == 1 ? "1 anomaly is significant" : fmt::format("{} anomalies are significant", count);
  const std::int64_t listed = std::ranges::count_if(result.anomalies, &Anomaly::significant);
  if (listed < count)
    text += fmt::format(", of which {} {} listed", listed, listed == 1 ? "is" : "are");
  return result.unexamined.empty() ? text
                                   : text + "; also, " + what_was_not_examined(result.unexamined);
}

// What falls just short, or is listed elsewhere, must not come as a surprise.
std::string all_clear(const ScanResult& result) {
  std::string caveat;
  if (!result.anomalies.empty() &&
      result.anomalies.front().score > detect::share_of_a_suspect * result.threshold)
    caveat = fmt::format("the least typical stretch scores {:.2f} of the {:.2f} needed",
                         result.anomalies.front().score, result.threshold);
  if (!result.regime_changes.empty())
    caveat += (caveat.empty() ? "the data has " : " and the data has ") +
              tables::counted(std::ssize(result.regime_changes), "regime change");
  return caveat.empty() ? "Nothing unusual."
                        : "Nothing unusual for certain, though " + caveat + '.';
}

}  // namespace

void give_verdict(ScanResult& result) {
  if (result.significant_count > 0) {
    result.verdict = Verdict::unusual;
    result.summary = fmt::format("Unusual: {}.", what_was_found(result));
  } else if (!result.unexamined.empty()) {
    result.verdict = Verdict::incomplete;
    result.summary =
        fmt::format("Incomplete: no anomaly is significant in what was examined, but {}.",
                    what_was_not_examined(result.unexamined));
  } else {
    result.verdict = Verdict::normal;
    result.summary = all_clear(result);
  }
}

}  // namespace scanning
}  // namespace kalta
