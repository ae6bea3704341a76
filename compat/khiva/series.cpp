#include "series.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace khiva {
namespace {

kalta::DType dtype_of(Type type, std::string_view name) {
  // clang-format off
  switch (type) {
    case KHIVA_F32: return kalta::DType::float32;
    case KHIVA_F64: return kalta::DType::float64;
    case KHIVA_B8:
    case KHIVA_U8: return kalta::DType::uint8;
    case KHIVA_S16: return kalta::DType::int16;
    case KHIVA_U16: return kalta::DType::uint16;
    case KHIVA_S32: return kalta::DType::int32;
    case KHIVA_U32: return kalta::DType::uint32;
    case KHIVA_S64: return kalta::DType::int64;
    case KHIVA_U64: return kalta::DType::uint64;
    default: fail(KHIVA_ERROR_TYPE, "{} is {}; use a real or integer type", name, name_of(type));
  }
  // clang-format on
}

}  // namespace

Series::Series(const khiva_array* slot, std::string_view name, int most_dims)
    : array_(borrow(slot, name)), name_(name) {
  if (dims().elements() == 0) fail(KHIVA_ERROR_SIZE, "{} is {}, so empty", name, dims().text());
  for (int dim = most_dims; dim < 4; ++dim) {
    if (dims()[dim] == 1) continue;
    fail(KHIVA_ERROR_SIZE, "{} is {}; use at most {} dimension{}", name, dims().text(), most_dims,
         most_dims == 1 ? "" : "s");
  }
  batch_ = part(0, length());
}

kalta::BatchView Series::part(std::int64_t first, std::int64_t size, std::int64_t step) const {
  const std::int64_t width = width_of(type());
  const kalta::SeriesView column(&array_->bytes()[first * width], dtype_of(type(), name_), size,
                                 step * width);
  return {column, count(), length() * width};
}

bool Series::is_constant(std::int64_t column) const {
  const Values x = batch_[column].to_float64();
  return std::ranges::adjacent_find(x, std::not_equal_to{}) == x.end();
}

void Series::require_length(std::int64_t least) const {
  if (length() >= least) return;
  fail(KHIVA_ERROR_SIZE, "{} is {}; use series of at least {} samples", name_, dims().text(),
       least);
}

void Series::require_count(std::int64_t count) const {
  if (this->count() == count) return;
  fail(KHIVA_ERROR_SIZE, "{} is {}; use {} columns", name_, dims().text(), count);
}

Type Series::sum_type() const {
  if (width_of(type()) >= 4) return type();
  return type() == KHIVA_S16 ? KHIVA_S32 : KHIVA_U32;
}

Array exactly(Type type, const Dims& dims, const Values& values) {
  Array array(type, dims, values);
  const auto is_certain = [](double value) { return std::abs(value) < 0x1p53; };
  if (!is_integer(type) ||
      (array.values<double>() == values && std::ranges::all_of(values, is_certain))) {
    return array;
  }
  return {KHIVA_F64, dims, values};
}

}  // namespace khiva
