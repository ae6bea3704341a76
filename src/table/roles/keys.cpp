#include "table/roles/keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

#include "kalta/error.hpp"
#include "runtime/array.hpp"
#include "table/grid.hpp"
#include "table/roles/column_names.hpp"
#include "table/roles/row_sample.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

// What tells the cells of a column apart.
std::int64_t cell_code(const RawColumn& column, std::int64_t row) {
  if (column.labels) return (*column.labels)[row];
  return std::bit_cast<std::int64_t>(value_at(*column.values, row) + 0.0);
}

std::string cell_text(const RawColumn& column, std::int64_t row) {
  if (column.labels) return column.labels->distinct()[(*column.labels)[row]];
  return fmt::format("{}", value_at(*column.values, row));
}

class KeyFinder {
 public:
  KeyFinder(const RawTable& table, std::span<const Summary> summaries,
            std::span<const std::int64_t> times, const std::vector<bool>& is_free)
      : table_(table), summaries_(summaries), times_(times), is_free_(is_free) {}

  Key find(const std::vector<std::size_t>& given) && {
    const bool all_differ =
        std::ranges::adjacent_find(times_, std::greater_equal()) == times_.end();
    is_even_ = times_.size() < 3 ||
               std::ranges::adjacent_find(times_, [&](std::int64_t a, std::int64_t b) {
                 return interval(a, b) != interval(times_[0], times_[1]);
               }) == times_.end();
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      if (given.empty() ? is_candidate(i, all_differ) : std::ranges::count(given, i) > 0)
        candidates_.push_back({i});
    }
    if (candidates_.empty() && all_differ) return {};
    sample_.emplace(table_.rows, times_);
    for (Candidate& each : candidates_) {
      each.groups = sample_->groups_by(
          [&](std::int64_t row) { return cell_code(table_.columns[each.column], row); });
      each.is_named = names_series(table_.columns[each.column].name);
    }
    if (given.empty()) {
      std::erase_if(candidates_,
                    [&](const Candidate& each) { return 2 * each.groups.count > sample_->size(); });
      add_where_times_repeat();
      while (add_concurrent()) {
      }
    } else {
      for (const Candidate& each : candidates_) chosen_.push_back(&each);
      reason_ = "was named as an id";
    }
    Key key{.reason = reason_,
            .repeats = sample_->repeats(groups_of(chosen_)) / std::max<double>(sample_->size(), 1)};
    for (const Candidate* each : chosen_) key.columns.push_back(each->column);
    std::ranges::sort(key.columns);
    if (!given.empty()) key.columns = given;
    return key;
  }

 private:
  struct Candidate {
    std::size_t column;
    Groups groups;
    bool is_named = false;
  };
  using Choice = std::vector<const Candidate*>;

  [[nodiscard]] bool is_text(std::size_t i) const { return !table_.columns[i].values; }

  [[nodiscard]] bool is_candidate(std::size_t i, bool all_differ) const {
    constexpr std::size_t most_candidates = 32;
    const RawColumn& column = table_.columns[i];
    if (!is_free_[i] || column.times || candidates_.size() == most_candidates) return false;
    if (column.labels) {
      const auto count = std::ssize(column.labels->distinct());
      if (count < 2 || 2 * count > table_.rows) return false;
    }
    if (is_text(i)) return column.labels.has_value();
    const Summary& summary = summaries_[i];
    return summary.is_whole && !summary.is_constant() &&
           (summary.values == table_.rows || column.labels) &&
           (names_series(column.name) || !all_differ || (i < leading_key_columns && !is_even_)) &&
           first_reading({i});
  }

  // The column by which to tell whether rows continue each other.
  [[nodiscard]] std::optional<std::size_t> first_reading(
      const std::vector<std::size_t>& but) const {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < summaries_.size(); ++i) {
      if (!table_.columns[i].values || std::ranges::count(but, i) > 0 ||
          summaries_[i].values == 0 || names_series(table_.columns[i].name))
        continue;
      if (!summaries_[i].is_whole) return i;
      if (!found || !summaries_[i].is_constant()) found = i;
    }
    return found;
  }

  [[nodiscard]] Groups groups_of(const Choice& choice) const {
    Groups groups = sample_->groups_by([](std::int64_t) { return 0; });
    for (const Candidate* each : choice) groups = groups.divided_by(each->groups);
    return groups;
  }

  [[nodiscard]] Mixing mixing_of(const Candidate& candidate, const Choice& others) const {
    std::vector<std::size_t> taken{candidate.column};
    for (const Candidate* each : others) taken.push_back(each->column);
    const auto reading = first_reading(taken);
    return sample_->mixing(groups_of(others), candidate.groups,
                           reading ? &*table_.columns[*reading].values : nullptr);
  }

  // Adds, for as long as any helps, the candidate that leaves the fewest rows with the same time.
  void add_best(Choice& choice, bool takes_any_numbers) const {
    for (;;) {
      const Groups groups = groups_of(choice);
      const Candidate* best = nullptr;
      std::tuple best_cost(sample_->repeats(groups), false, std::int64_t{0});
      for (const Candidate& each : candidates_) {
        if (!takes_any_numbers && !is_text(each.column) && !each.is_named) continue;
        const std::tuple cost(sample_->repeats(groups.divided_by(each.groups)), !each.is_named,
                              each.groups.count);
        if (cost >= best_cost) continue;
        best = &each;
        best_cost = cost;
      }
      if (best == nullptr) return;
      choice.push_back(best);
    }
  }

  // Whole numbers may part the rows of one time by chance, or count them. Ids have most times each.
  [[nodiscard]] bool looks_like_ids(const Candidate& candidate, const Choice& others) const {
    const Mixing mixing = mixing_of(candidate, others);
    const std::int64_t times = sample_->size() - sample_->repeats(groups_of(others));
    const bool is_full = 2 * sample_->size() >= times * candidate.groups.count;
    return mixing.is_kept_together || (is_full && mixing.roughness < 0.9);
  }

  // A column is needed only if most of the rows that it sets apart would otherwise share a time.
  void drop_needless(Choice& choice) const {
    for (std::size_t i = choice.size(); i-- > 0;) {
      Choice others = choice;
      others.erase(others.begin() + i);
      const Candidate& own = *choice[i];
      const std::int64_t parted =
          sample_->repeats(groups_of(others)) - sample_->repeats(groups_of(choice));
      const bool is_needed = parted > 1 && 3 * parted >= mixing_of(own, others).minority;
      if (!is_needed || !(is_text(own.column) || own.is_named || looks_like_ids(own, others)))
        choice = std::move(others);
    }
  }

  void add_where_times_repeat() {
    const std::int64_t before = sample_->repeats(groups_of({}));
    if (before == 0) return;
    Choice choice;
    for (const bool takes_any_numbers : {false, true}) {
      add_best(choice, takes_any_numbers);
      drop_needless(choice);
      if (choice.empty() || 5 * sample_->repeats(groups_of(choice)) > before) continue;
      chosen_ = choice;
      reason_ = "tells apart the rows that share a time";
      if (50 * sample_->repeats(groups_of(choice)) <= before) return;
    }
  }

  // A state or a flag labels the rows of one series, which keeps its pace through them. The rows of
  // several series keep their own paces and values.
  [[nodiscard]] bool are_concurrent(const Mixing& mixing) const {
    if (mixing.minority < 5 || mixing.follows_calendar ||
        (mixing.is_steady && !mixing.is_steady_within))
      return false;
    if (mixing.is_kept_together) return true;
    return mixing.alternates() &&
           ((mixing.is_steady_within && !mixing.is_steady) ||
            (mixing.roughness < 0.5 && 10 * mixing.minority >= sample_->size()));
  }

  bool add_concurrent() {
    for (const bool wants_name : {true, false}) {
      for (const Candidate& each : candidates_) {
        if (each.is_named != wants_name || std::ranges::count(chosen_, &each) > 0) continue;
        const bool is_any_number = !is_text(each.column) && !each.is_named;
        if (is_any_number &&
            (each.column >= leading_key_columns || 20 * each.groups.count > sample_->size()))
          continue;
        const Mixing mixing = mixing_of(each, chosen_);
        if (is_any_number &&
            !(mixing.is_steady_within && !mixing.is_steady && mixing.roughness < 0.9))
          continue;
        // A current named Id may be whole, and recur.
        const bool is_reading = !is_text(each.column) && !times_.empty() && mixing.is_steady &&
                                !mixing.is_steady_within && mixing.returns > each.groups.count;
        const bool is_so_named = each.is_named && chosen_.empty() && !is_reading &&
                                 3 * each.groups.count <= sample_->size();
        if (!is_so_named && !are_concurrent(mixing)) continue;
        if (chosen_.empty())
          reason_ = is_so_named ? "is named like an id, and recurs"
                                : "tells apart series that run side by side";
        chosen_.push_back(&each);
        return true;
      }
    }
    return false;
  }

  const RawTable& table_;
  std::span<const Summary> summaries_;
  std::span<const std::int64_t> times_;
  const std::vector<bool>& is_free_;
  std::vector<Candidate> candidates_;
  std::optional<RowSample> sample_;
  bool is_even_ = false;
  Choice chosen_;
  std::string reason_;
};

}  // namespace

Key find_key(const RawTable& table, std::span<const Summary> summaries,
             std::span<const std::int64_t> times, const std::vector<bool>& is_free,
             const std::vector<std::size_t>& given) {
  for (const std::size_t i : given) {
    if (!table.columns[i].labels && !table.columns[i].values)
      throw InvalidArgument(
          fmt::format("column {} holds neither text nor numbers; name another as the id",
                      excerpt(table.name_of(i))));
  }
  return KeyFinder(table, summaries, times, is_free).find(given);
}

void name_series(const RawTable& table, const Key& key, Table& result) {
  if (key.columns.empty()) return;
  std::vector<std::int64_t>& places = result.id_of_row;
  runtime::reserve_large(places, table.rows);
  if (const auto& labels = table.columns[key.columns.front()].labels;
      labels && key.columns.size() == 1) {
    result.ids = labels->distinct();
    for (std::int64_t row = 0; row < table.rows; ++row) places.push_back((*labels)[row]);
    return;
  }
  places.assign(table.rows, 0);
  result.ids = {""};
  for (const std::size_t i : key.columns) {
    const RawColumn& column = table.columns[i];
    std::vector<std::unordered_map<std::int64_t, std::int64_t>> known(result.ids.size());
    std::vector<std::string> longer;
    for (std::int64_t row = 0; row < table.rows; ++row) {
      const auto [entry, is_new] =
          known[places[row]].try_emplace(cell_code(column, row), longer.size());
      if (is_new)
        longer.emplace_back(trimmed(result.ids[places[row]] + ' ' + cell_text(column, row)));
      places[row] = entry->second;
    }
    result.ids = std::move(longer);
  }
}

void note_similar_ids(Table& table) {
  std::unordered_map<std::string, const std::string*> seen;
  for (const std::string& id : table.ids) {
    std::string bare = lowercase(id);
    bare.erase(bare.find_last_not_of(".,;:!") + 1);
    const auto [entry, is_new] = seen.try_emplace(std::move(bare), &id);
    if (is_new) continue;
    table.notes.push_back(
        fmt::format("The ids {} and {} were kept apart; spell them alike if they are one.",
                    excerpt(*entry->second), excerpt(id)));
    return;
  }
}

}  // namespace kalta::tables
