#pragma once

#include <string_view>
#include <vector>

#include "boundary.hpp"
#include "kalta/batch.hpp"

namespace khiva {

using Values = std::vector<double>;

/// An argument whose columns are series, and the types and extents of results that come from it.
class Series {
 public:
  /// Fails if the array is empty or complex, or has more than `most_dims` dimensions.
  explicit Series(const khiva_array* slot, std::string_view name = "tss", int most_dims = 4);

  [[nodiscard]] const Dims& dims() const { return array_->dims(); }
  [[nodiscard]] Type type() const { return array_->type(); }
  [[nodiscard]] std::int64_t length() const { return dims()[0]; }
  [[nodiscard]] std::int64_t count() const { return dims().columns(); }

  [[nodiscard]] kalta::SeriesView operator[](std::int64_t column) const { return batch_[column]; }
  [[nodiscard]] const kalta::BatchView& batch() const { return batch_; }
  /// `size` samples of each series, from `first` on, `step` apart.
  [[nodiscard]] kalta::BatchView part(std::int64_t first, std::int64_t size,
                                      std::int64_t step = 1) const;
  [[nodiscard]] Values values() const { return array_->values<double>(); }

  [[nodiscard]] bool is_constant(std::int64_t column) const;

  /// Fails unless each series has `least` samples.
  void require_length(std::int64_t least) const;
  /// Fails unless there are just that many series.
  void require_count(std::int64_t count) const;

  /// [rows, N]
  [[nodiscard]] Dims rows_each(std::int64_t rows = 1) const { return dims().with(0, rows); }
  /// [N]
  [[nodiscard]] Dims one_each() const { return {dims()[1], dims()[2], dims()[3]}; }

  /// f64 for the 64-bit types, and f32 for the rest.
  [[nodiscard]] Type real_type() const { return width_of(type()) == 8 ? KHIVA_F64 : KHIVA_F32; }
  /// The input's type, but 32 bits for narrower integers.
  [[nodiscard]] Type sum_type() const;

  [[nodiscard]] Array real(const Dims& dims, const Values& values) const {
    return {real_type(), dims, values};
  }

 private:
  SharedArray array_;
  std::string_view name_;
  kalta::BatchView batch_;
};

/// For results that are whole when the input is: an array of `type`, or of f64 where that is an
/// integer type and a value would wrap around or may have been rounded.
Array exactly(Type type, const Dims& dims, const Values& values);

/// Series of one length, one after another.
inline kalta::BatchView batch_of(const Values& values, std::int64_t length) {
  return {values.data(), std::ssize(values) / length, length};
}

}  // namespace khiva
