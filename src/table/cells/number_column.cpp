#include "table/cells/number_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "table/text.hpp"

namespace kalta::tables {
namespace {

// From here on, float64 cannot hold every integer.
constexpr double exact_limit = 0x1p53;

template <class Integer>
std::optional<std::uint64_t> bits_of(std::string_view text) {
  Integer value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return static_cast<std::uint64_t>(value);
}

template <class Integer>
std::vector<Integer> as_integers(const std::vector<double>& values,
                                 const std::vector<std::pair<std::int64_t, std::uint64_t>>& exact) {
  std::vector<Integer> integers(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(values[i]) < exact_limit) integers[i] = static_cast<Integer>(values[i]);
  }
  for (const auto& [row, bits] : exact) integers[row] = static_cast<Integer>(bits);
  return integers;
}

}  // namespace

void NumberColumn::add(std::string_view cell, std::int64_t line) {
  if (Number number; parse_short_decimal(cell, number)) return add_number(number, cell, line);
  const std::optional<Number> number = parse_number(cell);
  if (!number) return add_other(cell, line);
  if (!std::isfinite(number->value)) return values_.push_back(number->value);
  if (std::abs(number->value) >= exact_limit) keep_exact(cell);
  add_number(*number, cell, line);
}

[[gnu::always_inline]] inline void NumberColumn::add_number(const Number& number,
                                                            std::string_view cell,
                                                            std::int64_t line) {
  double value = number.value;
  if (numbers_++ == 0) {
    unit_ = number.unit;
    first_number_.add(cell, line);
  }
  if (number.unit.size() + unit_.size() > 0 && number.unit != unit_) other_unit_.add(cell, line);
  if (number.ambiguous && decimal_ == 0) {
    if (doubtful_marks_.size() < values_.size()) doubtful_marks_.resize(values_.size());
    doubtful_marks_.push_back(number.decimal);
    doubtful_.add(cell, line);
  } else if (number.decimal != decimal_ && number.decimal != 0) {
    if (number.ambiguous) {
      value = as_thousands(value);
    } else {
      adopt_decimal(number.decimal, {1, line, std::string(cell)});
    }
  }
  values_.push_back(value);
}

void NumberColumn::add_other(std::string_view cell, std::int64_t line) {
  values_.push_back(std::numeric_limits<double>::quiet_NaN());
  if (is_missing(cell)) return;
  // Beyond ASCII there are other digits.
  const bool is_word =
      std::none_of(cell.begin(), cell.end(), [](char c) { return is_digit(c) || !is_ascii(c); });
  (is_word ? words_ : unreadable_).add(cell, line);
}

void NumberColumn::adopt_decimal(char mark, const Tally& evidence) {
  if (decimal_ != 0) return other_mark_.append(evidence, 0);
  decimal_ = mark;
  first_with_decimal_ = evidence;
  for (std::size_t row = 0; row < doubtful_marks_.size(); ++row) {
    if (doubtful_marks_[row] != 0 && doubtful_marks_[row] != mark)
      values_[row] = as_thousands(values_[row]);
  }
  std::string().swap(doubtful_marks_);
}

void NumberColumn::append(const NumberColumn& later, std::int64_t lines_before) {
  if (numbers_ == 0) unit_ = later.unit_;
  if (later.unit_ != unit_) other_unit_.append(later.first_number_, lines_before);
  if (later.decimal_ != 0 && later.decimal_ != decimal_) {
    Tally evidence;
    evidence.append(later.first_with_decimal_, lines_before);
    adopt_decimal(later.decimal_, evidence);
  }
  const std::size_t first = values_.size();
  values_.insert(values_.end(), later.values_.begin(), later.values_.end());
  if (decimal_ == 0 && !later.doubtful_marks_.empty()) {
    doubtful_marks_.resize(first);
    doubtful_marks_ += later.doubtful_marks_;
  }
  for (std::size_t i = 0; decimal_ != 0 && i < later.doubtful_marks_.size(); ++i) {
    const char mark = later.doubtful_marks_[i];
    if (mark != 0 && mark != decimal_) values_[first + i] = as_thousands(values_[first + i]);
  }
  for (const auto& [row, bits] : later.exact_) exact_.emplace_back(first + row, bits);
  numbers_ += later.numbers_;
  for (const auto tally :
       {&NumberColumn::first_number_, &NumberColumn::doubtful_, &NumberColumn::words_,
        &NumberColumn::unreadable_, &NumberColumn::other_unit_, &NumberColumn::other_mark_}) {
    (this->*tally).append(later.*tally, lines_before);
  }
}

void NumberColumn::keep_exact(std::string_view cell) {
  const auto bits =
      cell.starts_with('-') ? bits_of<std::int64_t>(cell) : bits_of<std::uint64_t>(cell);
  if (bits) exact_.emplace_back(std::ssize(values_), *bits);
}

void NumberColumn::settle_doubts(RawColumn& column, Unit unit) {
  if (doubtful_marks_.empty()) return;
  const char mark = doubtful_marks_[doubtful_marks_.find_first_of(".,")];
  const bool are_alike = doubtful_marks_.find(mark == '.' ? ',' : '.') == std::string::npos;
  if (mark == '.' && separator_ != ';' && are_alike) return;
  if (!are_alike || doubtful_.count < numbers_) {
    column.problem = fmt::format(
        "{}: the '{}' in {} may mark decimals or thousands; set --decimal to point or comma",
        place(unit, doubtful_.line), mark, excerpt(doubtful_.text));
    return;
  }
  // Every value has the mark, so a wrong choice would change nothing but the unit.
  adopt_decimal(separator_ == ',' ? '.' : mark, {});
  column.notes.push_back(
      fmt::format("The '{}' in values such as {} was taken to mark {}; --decimal changes that.",
                  mark, excerpt(doubtful_.text), decimal_ == mark ? "decimals" : "thousands"));
}

void NumberColumn::store(RawColumn& column) {
  if (exact_.empty()) return column.own(std::move(values_));
  const auto small_integers = std::count_if(values_.begin(), values_.end(), [](double value) {
    return std::abs(value) < exact_limit && value == std::trunc(value);
  });
  if (small_integers + exact_.size() == values_.size()) {
    if (*std::min_element(values_.begin(), values_.end()) >= 0) {
      return column.own(as_integers<std::uint64_t>(values_, exact_));
    }
    const auto fits = [&](const auto& entry) {
      return (static_cast<std::int64_t>(entry.second) < 0) == (values_[entry.first] < 0);
    };
    if (std::all_of(exact_.begin(), exact_.end(), fits)) {
      return column.own(as_integers<std::int64_t>(values_, exact_));
    }
  }
  column.notes.emplace_back(
      "Integers beyond 2^53 were rounded to float64, as the column holds other values too.");
  column.own(std::move(values_));
}

void NumberColumn::finish(RawColumn& column, Unit unit) && {
  constexpr std::int64_t numbers_for_each_lost_cell = 20;
  if (words_.count + unreadable_.count > 20 * numbers_) return;
  const auto fault = [&](const Tally& cells, const std::string& what) {
    column.problem = fmt::format("{}: {} {}", place(unit, cells.line), excerpt(cells.text), what);
  };
  if (unreadable_.count * numbers_for_each_lost_cell > numbers_) {
    fault(unreadable_, "is not a number; correct it or empty the cell");
  } else if (other_unit_.count > 0) {
    fault(other_unit_, "has another unit than the values before it; use one unit");
  } else if (other_mark_.count > 0) {
    fault(other_mark_,
          fmt::format("does not fit the decimal mark '{}'; use one mark throughout", decimal_));
  } else {
    settle_doubts(column, unit);
  }
  for (const Tally* cells : {&words_, &unreadable_}) {
    if (cells->count == 0) continue;
    column.notes.push_back(fmt::format("Took {} without a number as missing, first {} on {}.",
                                       counted(cells->count, "cell"), excerpt(cells->text),
                                       place(unit, cells->line)));
  }
  column.lost_cells = unreadable_.count;
  if (column.unit.empty()) column.unit = unit_;
  store(column);
}

}  // namespace kalta::tables
