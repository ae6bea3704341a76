#include "table/cells/label_column.hpp"

#include "table/cells/cell.hpp"

namespace kalta::tables {

std::int32_t LabelColumn::place_of(std::string_view cell) {
  if (const auto found = known_.find(cell); found != known_.end()) return found->second;
  distinct_.emplace_back(cell);
  return known_.emplace(cell, known_.size()).first->second;
}

void LabelColumn::add_place(std::int32_t place) {
  if (place > 0 && places_.empty()) places_.resize(rows_);
  if (place > 0 || !places_.empty()) places_.push_back(place);
  ++rows_;
}

// Numbers are kept, since they may be the readings of a column that began with words.
void LabelColumn::forget_free_text() {
  constexpr std::int64_t most_on_trial = 500'000;
  const auto count = std::ssize(distinct_);
  if (must_keep_ || count < most_on_trial || 3 * count < rows_) return;
  if (kind_of(distinct_.back()) == CellKind::number) return;
  *this = LabelColumn();
  is_forgotten_ = true;
}

void LabelColumn::add(std::string_view cell) {
  if (is_forgotten_) return;
  // Ids mostly repeat or take turns.
  const std::size_t last = rows_ > 0 ? (*this)[rows_ - 1] : 0;
  for (const std::size_t likely : {last + 1, last}) {
    if (likely < distinct_.size() && cell == distinct_[likely]) return add_place(likely);
  }
  add_place(place_of(cell));
  forget_free_text();
}

void LabelColumn::append(const LabelColumn& later) {
  if (later.is_forgotten_) *this = later;
  if (is_forgotten_) return;
  std::vector<std::int32_t> places;
  for (const std::string& label : later.distinct_) places.push_back(place_of(label));
  rows_ += later.rows_;
  if (distinct_.size() > 1) places_.resize(rows_);
  for (std::int64_t row = 0; row < later.rows_ && distinct_.size() > 1; ++row)
    places_[rows_ - later.rows_ + row] = places[later[row]];
  forget_free_text();
}

}  // namespace kalta::tables
