#include "io/id_column.hpp"

namespace kalta::io {

void IdColumn::add(std::string_view cell) {
  constexpr std::size_t most_ids_on_trial = 200'000;
  if (given_up_) return;
  const auto [entry, is_new] = places_.try_emplace(std::string(cell), std::ssize(ids_));
  if (is_new) ids_.emplace_back(cell);
  id_of_row_.push_back(entry->second);
  given_up_ = is_guess_ && ids_.size() > most_ids_on_trial && seldom_recurs();
}

bool IdColumn::finish(RawTable& table) && {
  if (is_guess_ && (ids_.size() < 2 || seldom_recurs())) return false;
  table.ids = std::move(ids_);
  table.id_of_row = std::move(id_of_row_);
  return true;
}

}  // namespace kalta::io
