#include "scan/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "io/text.hpp"

namespace kalta::scanning {
namespace {

void merge_notes(const std::vector<ScanResult>& parts, std::vector<std::string>& notes) {
  constexpr std::size_t most_notes = 40;
  std::map<std::string_view, std::size_t> counts;
  for (const ScanResult& part : parts) {
    for (const std::string& note : part.notes) ++counts[note];
  }
  for (const ScanResult& part : parts) {
    for (const std::string& note : part.notes) {
      if (counts[note] < parts.size()) {
        notes.push_back(fmt::format("In {}: {}", io::excerpt(part.channels.front().name), note));
      } else if (&part == &parts.front()) {
        notes.push_back(note);
      }
    }
  }
  if (notes.size() <= most_notes) return;
  const std::size_t more = notes.size() - most_notes;
  notes.resize(most_notes);
  notes.push_back(fmt::format("There are {} more notes; scan fewer channels to see them.", more));
}

// Appends each item of a list of the parts, the strongest first, unless it is the same event as one
// that another column of its id has shown.
template <class Item, class Same>
void merge_list(std::vector<ScanResult>& parts, std::vector<Item> ScanResult::*list,
                double Item::*strength, std::size_t most, ScanResult& whole, Same is_same) {
  std::vector<Item> all;
  for (std::int64_t channel = 0; channel < std::ssize(parts); ++channel) {
    for (Item& item : parts[channel].*list) all.emplace_back(std::move(item)).channel = channel;
  }
  std::ranges::stable_sort(all, std::greater(), strength);
  std::vector<Item>& merged = whole.*list;
  for (Item& item : all) {
    const auto repeats = [&](const Item& other) {
      return other.channel != item.channel &&
             whole.channels[other.channel].id == whole.channels[item.channel].id &&
             is_same(item, other);
    };
    if (merged.size() < most && std::ranges::none_of(merged, repeats))
      merged.push_back(std::move(item));
  }
}

}  // namespace

void merge_channels(std::vector<ScanResult> parts, std::int64_t top, ScanResult& whole) {
  for (const ScanResult& part : parts) {
    whole.channels.push_back(part.channels.front());
    if (!part.baseline_channels.empty())
      whole.baseline_channels.push_back(part.baseline_channels.front());
  }
  merge_notes(parts, whole.notes);
  merge_list(parts, &ScanResult::anomalies, &Anomaly::score, top, whole,
             [](const Anomaly& a, const Anomaly& b) {
               return a.rows.start < b.rows.start + b.rows.length &&
                      b.rows.start < a.rows.start + a.rows.length;
             });
  merge_list(parts, &ScanResult::motifs, &ScanMotif::correlation, SIZE_MAX, whole,
             [](const ScanMotif&, const ScanMotif&) { return false; });
  merge_list(parts, &ScanResult::regime_changes, &RegimeChange::strength, SIZE_MAX, whole,
             [&](const RegimeChange& a, const RegimeChange& b) {
               return std::abs(a.row - b.row) < 5 * whole.window;
             });
  std::ranges::stable_sort(whole.regime_changes, {}, &RegimeChange::row);
}

}  // namespace kalta::scanning
