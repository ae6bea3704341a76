#pragma once

// Series of several channels that were recorded together (Yeh et al., "Matrix Profile VI", 2017).

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "kalta/batch.hpp"
#include "kalta/discords.hpp"
#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/motifs.hpp"

namespace kalta {

struct MultichannelOptions {
  /// These three are as in MatrixProfileOptions. Unless constant windows are skipped, a stuck
  /// channel is the one in which every pair is nearest.
  bool normalize = true;
  std::optional<std::int64_t> exclusion;
  bool skip_constant = false;
  /// Channels that come first, in this order, whatever their distances.
  std::vector<std::int64_t> include;
  /// Take the channels in which two windows differ most, not least. An anomaly in a few channels
  /// of many shows only this way.
  bool discords = false;
  /// As in MatrixProfileOptions.
  std::filesystem::path checkpoint;
};

struct MultichannelProfile {
  /// Element d - 1 is the profile in which the distance of two windows is the mean over the d
  /// channels where they are nearest. Which channels those are differs from pair to pair.
  std::vector<MatrixProfile> profiles;
  /// As in the options.
  bool skip_constant = false;
  std::vector<std::int64_t> include;
  bool discords = false;
};

/// The self-join of `channels`, for each number of them. A channel's distances follow the rules and
/// the tolerance of matrix_profile, and are infinite for a window with a gap in that channel. The
/// result is the same on every device.
///
/// Time grows with the square of the length. Throws InvalidArgument if the channels differ in
/// length or are more than 1024, and as matrix_profile does.
KALTA_API MultichannelProfile multichannel_profile(const BatchView& channels, std::int64_t window,
                                                   const MultichannelOptions& options = {},
                                                   const Execution& execution = {});

/// The AB-join: for each window of `channels`, the nearest of `others`, which has the same
/// channels.
KALTA_API MultichannelProfile multichannel_profile(const BatchView& channels, std::int64_t window,
                                                   const BatchView& others,
                                                   const MultichannelOptions& options = {},
                                                   const Execution& execution = {});

/// The `dimensions` channels that give the window at `start` its distance in that profile, in the
/// order in which they were taken; none if it has no neighbor.
KALTA_API std::vector<std::int64_t> subspace(const BatchView& channels,
                                             const MultichannelProfile& profile, std::int64_t start,
                                             std::int64_t dimensions);

struct MdlOptions {
  /// A window for each number of channels. By default, the one with the least distance.
  std::vector<std::int64_t> starts;
  /// Values are rounded to so many bits, from 1 to 24.
  std::int64_t bits = 8;
};

/// For each number of channels, the bits that a window and its neighbor take if the subspace of
/// one is stored as differences from the other; infinity if there is no neighbor. The least marks
/// the natural number of channels of a motif: its minimum description length.
KALTA_API std::vector<double> mdl(const BatchView& channels, const MultichannelProfile& profile,
                                  const MdlOptions& options = {});

struct MultichannelMotifOptions {
  /// These two are as in MotifOptions.
  std::int64_t top = 3;
  std::optional<double> radius;
  /// How many channels a motif spans. By default `mdl` chooses, for each motif.
  std::optional<std::int64_t> dimensions;
};

struct MultichannelMotif : Motif {
  /// The subspace of the closest pair. Distances are means over these channels.
  std::vector<std::int64_t> channels;
};

/// Motifs, spaced as by `motifs`, in the order in which they were found. `profile` is that of
/// `channels`, computed without `discords`.
KALTA_API std::vector<MultichannelMotif> multichannel_motifs(
    const BatchView& channels, const MultichannelProfile& profile,
    const MultichannelMotifOptions& options = {}, const Execution& execution = {});

struct MultichannelDiscordOptions {
  std::int64_t top = 3;
  /// How many channels a discord spans. The default is 1 for a profile computed with `discords`,
  /// and otherwise all.
  std::optional<std::int64_t> dimensions;
};

struct MultichannelDiscord : Discord {
  /// Its subspace.
  std::vector<std::int64_t> channels;
};

/// The discords of one of the profiles, each with its channels.
KALTA_API std::vector<MultichannelDiscord> multichannel_discords(
    const BatchView& channels, const MultichannelProfile& profile,
    const MultichannelDiscordOptions& options = {});

}  // namespace kalta
