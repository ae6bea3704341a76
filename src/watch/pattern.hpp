#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kalta/table.hpp"

namespace kalta::watching {

/// A stretch to recognise.
struct Pattern {
  /// That of the column to look in; empty for any.
  std::string column;
  /// With a mean of 0 and a norm of 1.
  std::vector<double> shape;
  double norm = 0;
  double last_value = 0;

  /// The correlation of as many values with it; 0 if they are far larger or smaller.
  [[nodiscard]] double match(std::span<const double> values) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(column, shape, norm, last_value);
  }
};

/// One for each column. Throws InvalidArgument for one that cannot be recognised.
std::vector<Pattern> patterns_of(const Table& table);

}  // namespace kalta::watching
