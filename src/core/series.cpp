#include "kalta/series.hpp"

#include <fmt/core.h>

#include "core/samples.hpp"
#include "kalta/error.hpp"

namespace kalta {

SeriesView::SeriesView(const void* first, DType dtype, std::int64_t size, std::int64_t byte_stride)
    : first_(first), dtype_(dtype), size_(size), byte_stride_(byte_stride) {
  if (size < 0) {
    throw InvalidArgument(fmt::format("SeriesView: size is {}; use a size of 0 or more", size));
  }
  if (first == nullptr && size > 0) {
    throw InvalidArgument(fmt::format(
        "SeriesView: the pointer is null but size is {}; pass the first value's address", size));
  }
}

std::vector<double> SeriesView::to_float64() const {
  std::vector<double> values(size_);
  detail::for_each_sample(
      *this, [&](std::int64_t i, auto value) { values[i] = static_cast<double>(value); });
  return values;
}

}  // namespace kalta
