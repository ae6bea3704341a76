#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"

namespace kalta::regularization {

/// The variance and standard deviation divide by n.
enum class Aggregation { mean, median, minimum, maximum, standard_deviation, variance, sum };

/// The enumerator of that name. Throws InvalidArgument, with the choices, for any other.
KALTA_API Aggregation aggregation_named(std::string_view name);

/// Groups in rising order of their keys.
struct Groups {
  /// A row for each series of values, and a column for each group.
  Matrix values;
  /// The first position of each group, at which its keys can be read.
  std::vector<std::int64_t> first;
  /// The group of each position; -1 where a key is NaN.
  std::vector<std::int64_t> labels;
};

/// Aggregates each series of `values` over the positions at which all the series of `keys` agree.
/// The keys need not be sorted, and are compared in their own type, so 64-bit times stay exact. A
/// group that holds a NaN or infinite value gives NaN.
///
/// It runs on the host's threads whichever device is current, in O(n log n) time. Throws
/// InvalidArgument if there is no key or the series differ in length.
KALTA_API Groups group_by(const BatchView& keys, const BatchView& values,
                          Aggregation aggregation = Aggregation::mean,
                          const Execution& execution = {});

}  // namespace kalta::regularization
