#pragma once

#include <string_view>

#include "kalta/batch.hpp"

namespace kalta::distances {

/// A batch in which each series of several channels is one row: a point's values, then the next's.
class Interleaved {
 public:
  /// `rows` must outlive it. Throws InvalidArgument unless they come in whole series, whose
  /// channels are of one length.
  Interleaved(std::string_view operation, const BatchView& rows, std::int64_t channels);
  Interleaved(const Interleaved&) = delete;
  Interleaved& operator=(const Interleaved&) = delete;

  [[nodiscard]] const BatchView& rows() const { return view_; }

 private:
  Batch copy_;
  BatchView view_;
};

/// The way back, for series of one length: a row for each channel of each.
Matrix separated(Matrix rows, std::int64_t channels);

/// Z-normalises each channel of one series. Returns how many of them vary; the others become zeros.
std::int64_t standardize_channels(std::span<double> values, std::int64_t channels);

}  // namespace kalta::distances
