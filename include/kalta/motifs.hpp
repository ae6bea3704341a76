#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct MotifOptions {
  /// The most motifs to return.
  std::int64_t top = 3;
  /// How far an occurrence may be from the first. By default it is twice the distance of the
  /// closest pair, kept between a quarter and a half of the first's median distance to all windows.
  std::optional<double> radius;
  /// Empty, or for each window a weight from 0 to 1. A pair is ranked by its distance over the
  /// lesser of its weights, and an occurrence is held to the radius by its distance over its own.
  /// So one of weight 0 is in no motif. A window whose neighbor weighs less than itself may need a
  /// pass over all windows to find its best partner.
  std::vector<double> weights;
};

struct Occurrence {
  std::int64_t start = 0;
  /// From the motif's first occurrence.
  double distance = 0;
};

/// A pattern that repeats.
struct Motif {
  /// The closest pair, then the others from the nearest on.
  std::vector<Occurrence> occurrences;
  /// The radius within which those others were sought.
  double radius = 0;
};

/// The motifs of `series` (Lin et al., "Finding Motifs in Time Series", 2002), the closest pair
/// first. `profile` is its self-join, whose kind of distance applies. Ties go to the earlier
/// window.
///
/// - Any two occurrences, of one motif or of two, start more than half a window apart, and more
///   than the profile's exclusion. A window whose neighbor is nearer than that starts no motif.
/// - No occurrence holds a gap, or has over half its values in one stuck run: a run of equal values
///   that is at least a window long.
///
/// Each motif takes O(n log n) time on the CPU. Throws InvalidArgument if the profile is not a
/// self-join of a series of this length, or if an option is negative.
KALTA_API std::vector<Motif> motifs(SeriesView series, const MatrixProfile& profile,
                                    const MotifOptions& options = {},
                                    const Execution& execution = {});

struct FindMotifOptions {
  /// These are as in MotifOptions.
  std::int64_t top = 3;
  std::optional<double> radius;
  /// And these, as in MatrixProfileOptions.
  bool normalize = true;
  std::optional<std::int64_t> exclusion;
  bool skip_constant = false;
};

/// What `motifs` finds in the matrix profile of `series`, to the bit, mostly in a small part of its
/// time. A device other than the CPU that is asked for by name computes that profile. It throws as
/// those two do.
KALTA_API std::vector<Motif> find_motifs(SeriesView series, std::int64_t window,
                                         const FindMotifOptions& options = {},
                                         const Execution& execution = {});

/// Those of each of `windows`, in their order.
KALTA_API std::vector<std::vector<Motif>> find_motifs(SeriesView series,
                                                      std::span<const std::int64_t> windows,
                                                      const FindMotifOptions& options = {},
                                                      const Execution& execution = {});

}  // namespace kalta
