#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace kalta::detect {

/// How a limit is set.
struct LimitRule {
  /// How many samples in a row move together.
  std::int64_t reach = 1;
  /// By what share a value must beat the record.
  double margin = 0;
  /// Whether its first values are too high, for want of a past to match.
  bool starts_high = false;
  /// How many samples are remembered.
  std::int64_t memory = 0;
};

/// The height that one measure of a stream does not reach in normal data, from its peaks in blocks
/// of the past. A value must pass two tests. It must lie beyond the tail that the ordinary peaks
/// suggest, which keeps noise quiet; and it must beat the record, which keeps bursts quiet.
class Limit {
 public:
  /// The value that has that score, where 0 is usual and 1 the limit; NaN while too little is
  /// known. The tail reaches so many `spreads` of the ordinary peaks beyond them. `floor` is the
  /// usual low of the measure, and `resolution` a difference that means nothing.
  [[nodiscard]] double value_at(double score, const LimitRule& rule, double spreads, double floor,
                                double resolution) const;
  [[nodiscard]] double usual() const { return lower_; }
  [[nodiscard]] double record() const { return record_; }
  /// How many peaks lie further out than noise would put them.
  [[nodiscard]] std::int64_t bursts() const { return bursts_; }

  void learn(double value, const LimitRule& rule, bool is_event, double resolution);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(peaks_, were_events_, block_, filled_, forgotten_, open_peak_, open_is_event_, lower_,
            upper_, record_, independent_, bursts_);
  }

 private:
  [[nodiscard]] double tail(double spreads, double resolution) const;
  void close_block(const LimitRule& rule, double resolution);

  std::vector<double> peaks_;
  std::vector<std::uint8_t> were_events_;
  /// Blocks double in length as the past grows.
  std::int64_t block_ = 4;
  std::int64_t filled_ = 0;
  std::int64_t forgotten_ = 0;
  double open_peak_ = -HUGE_VAL;
  bool open_is_event_ = false;
  double lower_ = NAN;
  double upper_ = NAN;
  double record_ = -HUGE_VAL;
  /// About how many of the peaks are independent.
  double independent_ = 0;
  std::int64_t bursts_ = 0;
};

}  // namespace kalta::detect
