#include "kalta/batch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/float64.hpp"
#include "core/samples.hpp"
#include "kalta/error.hpp"

namespace kalta {

BatchView::BatchView(std::initializer_list<SeriesView> rows) {
  for (const SeriesView& row : rows) append(row);
}

BatchView::BatchView(const Matrix& rows) : BatchView(rows.values.data(), rows.rows, rows.columns) {
  if (total_length_ != std::ssize(rows.values)) {
    throw InvalidArgument(fmt::format("BatchView: the matrix is {} by {} but holds {} values",
                                      rows.rows, rows.columns, rows.values.size()));
  }
}

BatchView::BatchView(const Batch& rows) {
  if (rows.starts.empty() || rows.starts.front() < 0 || !std::ranges::is_sorted(rows.starts) ||
      rows.starts.back() > std::ssize(rows.values)) {
    throw InvalidArgument(
        fmt::format("BatchView: the batch's starts must rise from 0 to at most its {} values",
                    rows.values.size()));
  }
  for (std::int64_t row = 0; row < rows.size(); ++row) append(rows[row]);
}

BatchView::BatchView(const SeriesView& first, std::int64_t rows, std::int64_t byte_stride) {
  if (rows < 0) {
    throw InvalidArgument(fmt::format("BatchView: rows is {}; use 0 or more", rows));
  }
  if (rows == 0) return;
  append(first);
  byte_stride_ = first.size() == 0 ? 0 : byte_stride;
  size_ = rows;
  total_length_ = rows * first.size();
}

void BatchView::append(const SeriesView& row) {
  shortest_ = size_ == 0 ? row.size() : std::min(shortest_, row.size());
  longest_ = std::max(longest_, row.size());
  total_length_ += row.size();
  listed_.push_back(row);
  ++size_;
}

SeriesView BatchView::operator[](std::int64_t row) const {
  if (std::ssize(listed_) == size_) return listed_[row];
  const SeriesView& first = listed_.front();
  return {static_cast<const std::byte*>(first.data()) + row * byte_stride_, first.dtype(),
          first.size(), first.byte_stride()};
}

BatchView BatchView::slice(std::int64_t first, std::int64_t last) const {
  if (first < 0 || last < first || last > size_) {
    throw InvalidArgument(fmt::format(
        "BatchView: the slice is from {} to {}; keep it within 0 to {}", first, last, size_));
  }
  if (first == last) return {};
  if (std::ssize(listed_) == size_) return std::span(listed_).subspan(first, last - first);
  return {(*this)[first], last - first, byte_stride_};
}

Batch BatchView::to_float64() const {
  Batch copy{.values = std::vector<double>(total_length_)};
  for (std::int64_t row = 0; row < size_; ++row) {
    const SeriesView series = (*this)[row];
    detail::copy_as_float64(series, copy.values.data() + copy.starts.back());
    copy.starts.push_back(copy.starts.back() + series.size());
  }
  return copy;
}

namespace detail {

void copy_as_float64(const SeriesView& series, double* to) {
  if (const double* values = float64_in_place(series)) {
    std::copy_n(values, series.size(), to);
  } else {
    for_each_sample(series,
                    [to](std::int64_t i, auto value) { to[i] = static_cast<double>(value); });
  }
}

const double* float64_in_place(const SeriesView& series) {
  const bool is_plain = series.dtype() == DType::float64 &&
                        series.byte_stride() == sizeof(double) &&
                        reinterpret_cast<std::uintptr_t>(series.data()) % alignof(double) == 0;
  return is_plain ? static_cast<const double*>(series.data()) : nullptr;
}

std::int64_t common_length(std::string_view operation, const BatchView& rows) {
  if (rows.shortest() != rows.longest()) {
    throw InvalidArgument(
        fmt::format("{}: the series have from {} to {} points; use series of one length", operation,
                    rows.shortest(), rows.longest()));
  }
  return rows.longest();
}

}  // namespace detail
}  // namespace kalta
