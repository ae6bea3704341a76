#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <span>
#include <vector>

#include "kalta/export.hpp"
#include "kalta/series.hpp"

namespace kalta {

/// Rows of one length, one after another.
struct Matrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;

  [[nodiscard]] double operator()(std::int64_t row, std::int64_t column) const {
    return values[row * columns + column];
  }
  [[nodiscard]] std::span<const double> operator[](std::int64_t row) const {
    return {values.data() + row * columns, values.data() + (row + 1) * columns};
  }
};

/// Rows of any lengths, one after another.
struct Batch {
  std::vector<double> values;
  /// Where each row begins, and where the last ends.
  std::vector<std::int64_t> starts = {0};

  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(starts) - 1; }
  [[nodiscard]] std::span<const double> operator[](std::int64_t row) const {
    return {values.data() + starts[row], values.data() + starts[row + 1]};
  }
};

/// Series in the caller's memory, which must outlive the view. They may differ in length and type.
/// One series, a Matrix, a Batch and any range of series, such as a vector of vectors, convert to
/// one.
class KALTA_API BatchView {
 public:
  BatchView() = default;

  // NOLINTBEGIN(google-explicit-constructor)
  template <std::convertible_to<SeriesView> Series>
  BatchView(const Series& only) : BatchView(SeriesView(only), 1, 0) {}

  template <std::ranges::input_range Range>
  requires std::convertible_to<std::ranges::range_reference_t<const Range>, SeriesView> BatchView(
      const Range& rows) {
    for (const auto& row : rows) append(row);
  }

  BatchView(std::initializer_list<SeriesView> rows);
  BatchView(const Matrix& rows);
  BatchView(const Batch& rows);
  // NOLINTEND(google-explicit-constructor)

  /// `rows` series of `length` values, one after another.
  template <Sample T>
  BatchView(const T* first, std::int64_t rows, std::int64_t length)
      : BatchView(SeriesView(first, rows == 0 ? 0 : length), rows,
                  length * std::int64_t{sizeof(T)}) {}

  /// `rows` series like `first`, each `byte_stride` bytes after the one before. Throws
  /// InvalidArgument if `rows` is negative.
  BatchView(const SeriesView& first, std::int64_t rows, std::int64_t byte_stride);

  /// The number of series.
  [[nodiscard]] std::int64_t size() const noexcept { return size_; }
  [[nodiscard]] SeriesView operator[](std::int64_t row) const;

  /// The lengths of the shortest and longest series; 0 if there is none.
  [[nodiscard]] std::int64_t shortest() const noexcept { return shortest_; }
  [[nodiscard]] std::int64_t longest() const noexcept { return longest_; }
  /// The number of values in all the series.
  [[nodiscard]] std::int64_t total_length() const noexcept { return total_length_; }

  /// The series from `first` up to `last`. Throws InvalidArgument if they are not all there.
  [[nodiscard]] BatchView slice(std::int64_t first, std::int64_t last) const;

  /// A copy as float64.
  [[nodiscard]] Batch to_float64() const;

 private:
  void append(const SeriesView& row);

  /// Every series, or the first of several that are `byte_stride_` apart.
  std::vector<SeriesView> listed_;
  std::int64_t byte_stride_ = 0;
  std::int64_t size_ = 0;
  std::int64_t shortest_ = 0;
  std::int64_t longest_ = 0;
  std::int64_t total_length_ = 0;
};

}  // namespace kalta
