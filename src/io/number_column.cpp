#include "io/number_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "io/text.hpp"

namespace kalta::io {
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
  const std::optional<Number> number = parse_number(cell);
  if (!number) return add_other(cell, line);
  double value = number->value;
  if (std::isfinite(value)) {
    if (numbers_++ == 0) unit_ = number->unit;
    check_spelling(*number, cell, line);
    if (number->ambiguous && decimal_ == 0) {
      doubts_.push_back({std::ssize(values_), number->decimal});
      doubtful_.add(cell, line);
    } else if (number->ambiguous && decimal_ != number->decimal) {
      value = as_thousands(value);
    }
    if (std::abs(value) >= exact_limit) keep_exact(cell);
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

void NumberColumn::check_spelling(const Number& number, std::string_view cell, std::int64_t line) {
  if (!problem_.empty()) return;
  if (number.unit != unit_) {
    problem_ = fmt::format("line {}: {} has another unit than the values before it; use one unit",
                           line, excerpt(cell));
  }
  if (number.decimal == 0 || number.ambiguous) return;
  if (decimal_ == 0) decimal_ = number.decimal;
  if (decimal_ != number.decimal) {
    problem_ =
        fmt::format("line {}: {} does not fit the decimal mark '{}'; use one mark throughout", line,
                    excerpt(cell), decimal_);
  }
}

void NumberColumn::keep_exact(std::string_view cell) {
  const auto bits =
      cell.starts_with('-') ? bits_of<std::int64_t>(cell) : bits_of<std::uint64_t>(cell);
  if (bits) exact_.emplace_back(std::ssize(values_), *bits);
}

void NumberColumn::settle_doubts(RawColumn& column) {
  if (doubts_.empty()) return;
  const char mark = doubts_.front().mark;
  const auto alike = std::count_if(doubts_.begin(), doubts_.end(),
                                   [&](const Doubt& doubt) { return doubt.mark == mark; });
  if (decimal_ == 0 && mark == '.' && separator_ != ';' && alike == std::ssize(doubts_)) return;
  if (decimal_ == 0 && alike < numbers_) {
    column.problem = fmt::format(
        "line {}: the '{}' in {} may mark decimals or thousands; set --decimal to point or comma",
        doubtful_.line, mark, excerpt(doubtful_.cell));
    return;
  }
  if (decimal_ == 0) {
    // Every value has the mark, so a wrong choice would change nothing but the unit.
    decimal_ = separator_ == ',' ? '.' : mark;
    column.notes.push_back(
        fmt::format("The '{}' in values such as {} was taken to mark {}; --decimal changes that.",
                    mark, excerpt(doubtful_.cell), decimal_ == mark ? "decimals" : "thousands"));
  }
  for (const Doubt& doubt : doubts_) {
    if (doubt.mark != decimal_) values_[doubt.row] = as_thousands(values_[doubt.row]);
  }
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

RawColumn NumberColumn::finish() && {
  RawColumn column{.problem = problem_};
  const Tally& text = unreadable_.count > 0 ? unreadable_ : words_;
  const bool is_text = words_.count + unreadable_.count > numbers_;
  if (is_text || unreadable_.count > 0) {
    column.problem =
        fmt::format("line {}: {} is not a number; {}", text.line, excerpt(text.cell),
                    is_text ? "the column holds text" : "correct it or empty the cell");
    if (is_text) return column;
  }
  if (words_.count > 0) {
    column.notes.push_back(fmt::format("Took {} without a number as missing, first {} on line {}.",
                                       counted(words_.count, "cell"), excerpt(words_.cell),
                                       words_.line));
  }
  if (column.problem.empty()) settle_doubts(column);
  store(column);
  return column;
}

}  // namespace kalta::io
