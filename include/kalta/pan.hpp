#pragma once

// Profiles and discords over many window lengths, for when the right one is not known.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kalta/discords.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct PanProfileOptions {
  /// These are as in MatrixProfileOptions. The time budget is shared among the lengths.
  bool normalize = true;
  std::optional<std::int64_t> exclusion;
  std::optional<double> time_budget;
};

/// The self-join of `series` for each of `windows`, in their order (Madrid et al., "Matrix Profile
/// XX", 2019). Dividing a distance by the root of its window makes lengths comparable.
///
/// It runs on any device. Throws InvalidArgument, before any long work, if there is no window or
/// matrix_profile would refuse one.
KALTA_API std::vector<MatrixProfile> pan_profile(SeriesView series,
                                                 std::span<const std::int64_t> windows,
                                                 const PanProfileOptions& options = {},
                                                 const Execution& execution = {});

struct PanDiscordOptions {
  /// The most discords of each length.
  std::int64_t top = 1;
  /// These are as in MatrixProfileOptions.
  bool normalize = true;
  std::optional<std::int64_t> exclusion;
};

/// The exact discords of each of `windows`, in their order: what `discords` would find in each
/// profile of pan_profile (the problem of Nakamura et al., "MERLIN", 2020).
///
/// It is find_discords, with one discord of each length by default. It throws as pan_profile does.
KALTA_API std::vector<std::vector<Discord>> pan_discords(SeriesView series,
                                                         std::span<const std::int64_t> windows,
                                                         const PanDiscordOptions& options = {},
                                                         const Execution& execution = {});

}  // namespace kalta
