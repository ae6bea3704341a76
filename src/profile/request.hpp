#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kalta/matrix_profile.hpp"

namespace kalta::profile {

/// The pairs that a join leaves out: those with column - row from `from` to `to`.
struct Zone {
  /// Further than any pair.
  static constexpr std::int64_t endless = std::int64_t{1} << 50;

  std::int64_t from = 1;
  std::int64_t to = -1;

  [[nodiscard]] bool holds(std::int64_t diagonal) const {
    return diagonal >= from && diagonal <= to;
  }
  [[nodiscard]] Zone transposed() const { return {-to, -from}; }
};

/// What a caller asks for.
struct Request {
  /// One for a self-join, and two for an AB-join.
  std::vector<SeriesView> series;
  std::int64_t window = 0;
  MatrixProfileOptions options;
  /// Set if the second series seeks neighbours too; see mutual_profiles.
  std::optional<std::int64_t> mutual_offset;

  /// Throws InvalidArgument.
  void validate() const;

  [[nodiscard]] bool is_self() const { return series.size() == 1; }
  /// Whether the columns keep their neighbours apart from the rows. For left and right profiles,
  /// rows meet only later columns.
  [[nodiscard]] bool has_two_directions() const { return options.left_right || mutual_offset; }
  [[nodiscard]] std::optional<std::int64_t> exclusion() const;
  [[nodiscard]] Zone excluded() const;
  /// About how many pairs there are.
  [[nodiscard]] double cells() const;
};

}  // namespace kalta::profile
