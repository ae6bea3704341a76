#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kalta/execution.hpp"
#include "kalta/export.hpp"
#include "kalta/matrix_profile.hpp"
#include "kalta/series.hpp"

namespace kalta {

struct StreamingOptions {
  /// These four are as in MatrixProfileOptions.
  bool normalize = true;
  std::optional<std::int64_t> exclusion;
  std::int64_t k = 1;
  bool skip_constant = false;
  /// Keep only this many of the latest points, which bounds memory and the time a point takes.
  std::optional<std::int64_t> history;
};

/// The neighbors of consecutive windows of a stream. Positions count from the first point that was
/// ever appended. Where there is no neighbor, the distance is infinite and the index is -1.
struct StreamNeighbors {
  /// The position of the first of the windows.
  std::int64_t start = 0;
  std::vector<double> distance;
  std::vector<std::int64_t> index;
};

/// All that is needed to resume a stream.
struct StreamState {
  std::int64_t window = 0;
  StreamingOptions options;
  /// 0, unless the stream began with an integer too large for float64 to count on from.
  double origin = 0;
  /// The points in the history, less `origin`.
  std::vector<double> values;
  StreamNeighbors left;
};

/// A matrix profile that is kept up to date as points arrive (Yeh et al., "Matrix Profile I",
/// 2016).
///
/// However long it has run and however the points were grouped, it is the matrix_profile of the
/// points in its history, with the same rules and the same tolerance. A point takes time in
/// proportion to the history. The device of an Execution takes each append of 4,096 windows or
/// more, and each join of the whole history. A smaller append takes one step along each diagonal,
/// on the host. One thread may use it at a time.
class KALTA_API StreamingProfile {
 public:
  /// Throws InvalidArgument if the window is under 3, an option is out of range, or the history is
  /// too short for two windows to be compared.
  explicit StreamingProfile(std::int64_t window, const StreamingOptions& options = {});
  /// Resumes a stream. Throws InvalidArgument if the fields do not fit together.
  explicit StreamingProfile(const StreamState& state);
  StreamingProfile(StreamingProfile&&) noexcept;
  StreamingProfile& operator=(StreamingProfile&&) noexcept;
  ~StreamingProfile();

  /// Adds points, and returns the left neighbor of each window that they complete: the nearest
  /// earlier window that was in the history when it arrived. NaN and infinity mark gaps.
  ///
  /// Many points at once take less time each, and use several threads. If it is cancelled, size()
  /// tells how many went in. Throws InvalidArgument, and adds nothing, for values that
  /// matrix_profile would refuse.
  StreamNeighbors append(SeriesView values, const Execution& execution = {});

  [[nodiscard]] std::int64_t window() const noexcept;
  /// With the exclusion filled in.
  [[nodiscard]] const StreamingOptions& options() const noexcept;
  /// How many points were ever appended.
  [[nodiscard]] std::int64_t size() const noexcept;
  /// The position of the first point in the history.
  [[nodiscard]] std::int64_t start() const noexcept;
  /// The points in the history.
  [[nodiscard]] std::vector<double> values() const;
  [[nodiscard]] StreamState state() const;

  /// What append returned for each window in the history. The neighbor may since have left it.
  [[nodiscard]] StreamNeighbors left() const;
  /// The k nearest later windows of each window in the history, row by row.
  [[nodiscard]] StreamNeighbors right(const Execution& execution = {});
  /// The k nearest windows of each, row by row. Those whose neighbor has left the history are
  /// searched again now.
  [[nodiscard]] StreamNeighbors nearest(const Execution& execution = {});
  /// Each is one array of nearest(), and copies half as much.
  [[nodiscard]] std::vector<double> distance(const Execution& execution = {});
  [[nodiscard]] std::vector<std::int64_t> index(const Execution& execution = {});
  /// nearest() with positions counted from start(), for discords and motifs of values().
  [[nodiscard]] MatrixProfile profile(const Execution& execution = {});

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace kalta
