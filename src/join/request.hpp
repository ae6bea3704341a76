#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backend/join/geometry.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta::join {

/// What a caller asks for.
struct Request {
  /// The channels of the first series, then of the second in an AB-join.
  std::vector<SeriesView> series;
  std::int64_t window = 0;
  MatrixProfileOptions options;
  /// Set if the second series seeks neighbors too; see mutual_profiles.
  std::optional<std::int64_t> mutual_offset;
  /// The name that messages give.
  std::string_view operation = "matrix_profile";
  std::size_t channels = 1;

  /// Throws InvalidArgument.
  void validate() const;

  [[nodiscard]] bool is_self() const { return series.size() == channels; }
  /// Whether the columns keep their neighbors apart from the rows. For left and right profiles,
  /// rows meet only later columns.
  [[nodiscard]] bool has_two_directions() const { return options.left_right || mutual_offset; }
  [[nodiscard]] std::optional<std::int64_t> exclusion() const;
  [[nodiscard]] Zone excluded() const;
  /// With all but its arrays.
  [[nodiscard]] MatrixProfile empty_profile() const;
  /// About how many pairs there are.
  [[nodiscard]] double cells() const;
};

}  // namespace kalta::join
