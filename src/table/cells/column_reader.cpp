#include "table/cells/column_reader.hpp"

#include <algorithm>

#include "table/roles/column_names.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

std::optional<std::string_view> truth_value(std::string_view cell) {
  const std::string word = lowercase(cell);
  if (word == "true" || word == "false") return word == "true" ? "1" : "0";
  return is_missing(cell) ? std::optional(cell) : std::nullopt;
}

}  // namespace

bool may_hold_ids(std::string_view name, std::size_t position, const ReadOptions& options) {
  return names_series(name) || std::ranges::any_of(options.id_column, [&](const std::string& id) {
           return may_mean_column(id, name, position);
         });
}

ColumnReader::ColumnReader(const ColumnPlan& plan) : plan_(&plan) {
  if (is_time(plan.kind)) {
    times_.emplace(plan.kind == CellKind::date, plan.place);
  } else if (plan.kind != CellKind::text) {
    numbers_.emplace(plan.decimal, plan.separator);
  }
  // What looks like a number with a unit may be a label such as 2B.
  if (plan.keeps_labels || plan.kind == CellKind::text || plan.kind == CellKind::quantity)
    labels_.emplace(plan.keeps_labels);
}

bool ColumnReader::add_if_time(std::string_view cell, std::int64_t line) {
  // The rows of a long file share their times.
  if (cell != last_cell_) {
    last_stamp_ = times_->parse(cell);
    last_cell_ = cell;
  }
  if (!last_stamp_) return false;
  times_->add(last_stamp_, cell, line);
  if (labels_) labels_->add(cell);
  return true;
}

void ColumnReader::append(const ColumnReader& later, std::int64_t lines_before) {
  if (numbers_) numbers_->append(*later.numbers_, lines_before);
  if (times_) times_->append(*later.times_, lines_before);
  if (labels_) labels_->append(*later.labels_);
}

void ColumnReader::reserve(std::int64_t rows) {
  if (numbers_) numbers_->reserve(rows);
  if (times_) times_->reserve(rows);
}

// The first rows may have held only words. True and false are 1 and 0, as in typed sources.
void ColumnReader::find_numbers_in_labels(RawColumn& column) const {
  const std::vector<std::string>& distinct = labels_->distinct();
  const bool is_truth = std::ranges::all_of(
      distinct, [](const std::string& cell) { return truth_value(cell).has_value(); });
  KindVote vote;
  for (const std::string& cell : distinct) vote.add(cell, kind_of(cell));
  if (distinct.empty() || (!is_truth && vote.winner() != CellKind::number)) return;
  NumberColumn numbers(plan_->decimal, plan_->separator);
  for (std::int64_t row = 0; row < labels_->rows(); ++row) {
    const std::string& cell = distinct[(*labels_)[row]];
    numbers.add(is_truth ? *truth_value(cell) : cell, row);
  }
  std::move(numbers).finish(column, Unit::row);
}

RawColumn ColumnReader::finish() && {
  RawColumn column{.name = plan_->name,
                   .unit = plan_->unit,
                   .times = std::move(times_),
                   .is_unfilled = plan_->is_unfilled};
  if (numbers_) std::move(*numbers_).finish(column, plan_->place);
  if (plan_->kind == CellKind::text) find_numbers_in_labels(column);
  if (labels_ && !labels_->is_forgotten()) column.labels = std::move(labels_);
  return column;
}

RawColumn read_cells(ColumnPlan plan, std::int64_t rows,
                     const std::function<std::string_view(std::int64_t)>& cell) {
  const std::int64_t voters = std::min<std::int64_t>(rows, 1000);
  KindVote vote;
  for (std::int64_t i = 0; i < voters; ++i) {
    const std::string_view text = trimmed(cell(i * rows / voters));
    vote.add(text, kind_of(text));
  }
  plan.kind = vote.winner();
  plan.place = Unit::row;
  ColumnReader reader(plan);
  reader.reserve(rows);
  for (std::int64_t row = 0; row < rows; ++row) reader.add(trimmed(cell(row)), row);
  return std::move(reader).finish();
}

}  // namespace kalta::tables
