#include "scan/notes.hpp"

#include <fmt/core.h>

#include <map>

#include "table/text.hpp"

namespace kalta::scanning {

void note_examination(const detect::Channel& channel, const detect::Plan& plan, Source& source) {
  Notes& notes = source.notes;
  if (channel.is_counter)
    notes.emplace_back("It only rises, so it was judged by its rise from one sample to the next.");
  if (channel.outages.flat_share >= 0.1 && !channel.baseline) {
    notes.push_back(fmt::format("It lies flat for {:.0f}% of the time, which was taken as normal.",
                                100 * channel.outages.flat_share));
  }
  for (const detect::ClockShift& shift : channel.findings.expectation.clock_shifts) {
    notes.push_back(fmt::format(
        "The daily cycle moves by an hour near row {}, which was taken as a change of the clocks.",
        source.grid->stretch({shift.sample, 1}).latest));
  }
  if (plan.skips_short_matches) {
    notes.push_back(
        fmt::format("To save time, shapes were matched from {} samples up, and the other measures "
                    "covered the shorter ones. --full matches all.",
                    plan.shortest_match));
  }
  if (plan.is_in_pieces) {
    notes.push_back(fmt::format(
        "To save time, each window was matched with the {} {} of its length. --full compares all.",
        channel.baseline ? "baseline's last" : "nearest", plan.piece));
  }
}

void note_blind_spots(const detect::Channel& channel, const Source& source, Notes& unexamined) {
  const std::string name = tables::excerpt(source.channel.name);
  const std::int64_t readings = detail::count_finite(channel.reference().values);
  if (readings < detect::fewest_to_judge) {
    unexamined.push_back(fmt::format("{} has only {}, too few to show what is normal", name,
                                     tables::counted(readings, "reading")));
  }
  if (channel.outages.blind_share >= 0.02) {
    unexamined.push_back(fmt::format("{} has no readings for {:.0f}% of the time, in long gaps",
                                     name, 100 * channel.outages.blind_share));
  }
}

void merge_notes(const Tracks& tracks, Notes& notes) {
  constexpr std::size_t most_notes = 40;
  std::map<std::string_view, std::int64_t> counts;
  for (const Source& source : tracks.sources) {
    for (const std::string& note : source.notes) ++counts[note];
  }
  for (const Source& source : tracks.sources) {
    for (const std::string& note : source.notes) {
      if (counts[note] < tracks.size()) {
        notes.push_back(fmt::format("In {}: {}", tables::excerpt(source.channel.name), note));
      } else if (&source == &tracks.sources.front()) {
        notes.push_back(note);
      }
    }
  }
  if (notes.size() <= most_notes) return;
  const std::size_t more = notes.size() - most_notes;
  notes.resize(most_notes);
  notes.push_back(fmt::format("There are {} more notes; scan fewer channels to see them.", more));
}

}  // namespace kalta::scanning
