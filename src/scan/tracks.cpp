#include "scan/tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "detect/robust.hpp"
#include "kalta/error.hpp"
#include "scan/channels.hpp"
#include "scan/clock.hpp"
#include "table/text.hpp"

namespace kalta::scanning {
namespace {

constexpr std::int64_t fewest_readings = 8;
// In usual spreads. The squares of the detector's floats stay finite up to here.
constexpr double wildest_value = 1e12;

/// Why a channel cannot be examined.
struct Unfit {
  /// It follows the channel's name.
  std::string reason;
  std::string advice;
};

/// A column, followed by the baseline's, as differences from `origin` in units of 2^exponent.
struct ScaledColumns {
  std::vector<double> values;
  double origin = 0;
  int exponent = 0;
  /// The share of a value by which its type may have rounded it.
  double rounding = 0;

  ScaledColumns() = default;
  ScaledColumns(const SeriesView& own, const SeriesView* good) {
    std::vector<double> both;
    if (good != nullptr) {
      both = own.to_float64();
      const std::vector<double> more = good->to_float64();
      both.insert(both.end(), more.begin(), more.end());
    }
    detail::ScaledValues scaled(good != nullptr ? SeriesView(both) : own);
    values = std::move(scaled.values);
    exponent = scaled.exponent;
    const bool is_integer = own.dtype() != DType::float64 && own.dtype() != DType::float32;
    if (is_integer && good == nullptr && own.size() > 0)
      origin = SeriesView(own.data(), own.dtype(), 1, 0).to_float64().front();
    rounding = own.dtype() == DType::float32 ? 2e-7 : 1e-14;
  }
};

bool is_constant(std::span<const double> values) {
  return !(detail::quantile(values, 0) < detail::quantile(values, 1));
}

// A column that is read only every so many rows has a step of its own.
std::int64_t usual_spacing(std::span<const double> values) {
  std::vector<double> spacings;
  for (std::int64_t i = 0, last = -1; i < std::ssize(values); ++i) {
    if (std::isnan(values[i])) continue;
    if (last >= 0) spacings.push_back(i - last);
    last = i;
  }
  return spacings.empty() ? 1 : std::llround(detail::quantile(spacings, 0.25));
}

void note_missing_values(std::span<const double> column, const Grid& grid, Notes& notes) {
  const auto is_missing = [&](std::int64_t row) { return std::isnan(column[row]); };
  const auto first = std::ranges::find_if(grid.rows, is_missing);
  if (first == grid.rows.end()) return;
  notes.push_back(fmt::format("Values are missing or not finite in {}, first row {}.",
                              tables::counted(std::ranges::count_if(grid.rows, is_missing), "row"),
                              *first));
}

void check_readings(const detect::Channel& channel) {
  const std::int64_t readings = detail::count_finite(channel.series.values);
  if (channel.baseline) {
    const std::int64_t good = detail::count_finite(channel.baseline->values);
    if (good < detect::fewest_to_judge) {
      throw Unfit{fmt::format("has a baseline that is too short, with {}",
                              tables::counted(good, "reading")),
                  fmt::format("it needs at least {}", detect::fewest_to_judge)};
    }
    // That a column has died is a finding.
    if (channel.series.size() >= fewest_readings) return;
  }
  if (readings == 0) throw Unfit{"has no values, or only NaN", "use one with readings"};
  if (readings < fewest_readings) {
    throw Unfit{fmt::format("is too short, with {}", tables::counted(readings, "reading")),
                fmt::format("it needs at least {}", fewest_readings)};
  }
  if (is_constant(channel.series.values)) {
    throw Unfit{"is constant, so only a baseline can tell whether it is dead",
                "use one that varies, or give a baseline"};
  }
}

// The middle of the normal values sets the scale, so that one wild value does not hide all else.
void standardise(const ScaledColumns& columns, detect::Channel& channel) {
  detect::Sample normal(channel.reference().values);
  const double centre = std::fmax(normal.median(), detail::quantile(channel.reference().values, 0));
  double spread = normal.deviation();
  if (!(spread > 0)) spread = normal.deviation(0.98);
  for (const detect::Series* series : {&channel.reference(), &std::as_const(channel.series)}) {
    if (!(spread > 0))
      spread = detail::quantile(series->values, 1) - detail::quantile(series->values, 0);
  }
  if (!(spread > 0)) spread = 1;
  const auto on_scale = [&](double value) { return (value - centre) / spread; };
  for (detect::Series* series :
       {&channel.series, channel.baseline ? &*channel.baseline : nullptr}) {
    if (series == nullptr) continue;
    for (double& value : series->values)
      value = std::clamp(on_scale(value), -wildest_value, wildest_value);
    series->resolution = columns.rounding * (std::abs(centre) / spread + 4);
  }
  channel.zero = on_scale(std::ldexp(-columns.origin, -columns.exponent));
  channel.unit = std::ldexp(spread, columns.exponent);
}

class TrackMaker {
 public:
  TrackMaker(const Channels& channels, const Channels* good) : channels_(channels), good_(good) {}

  /// Throws Unfit.
  void add(const Channel& channel, const Channel* counterpart, Tracks& tracks) {
    if (good_ != nullptr && counterpart == nullptr)
      throw Unfit{"is not in the baseline", "give the baseline the same columns"};
    scale_columns(channel, counterpart);
    const std::span<const double> both = columns_.values;
    const std::int64_t rows = channels_.table().columns.front().values.size();
    Source source{channel, channels_.grid(channel), Channel(), nullptr,
                  channels_.grid_notes(channel)};
    note_missing_values(both.first(rows), *source.grid, source.notes);
    if (counterpart != nullptr) add_baseline(source, *counterpart, both.subspan(rows));

    const std::int64_t spacing =
        counterpart != nullptr ? usual_spacing(source.baseline_grid->values(both.subspan(rows)))
                               : usual_spacing(source.grid->values(both.first(rows)));
    if (spacing > 1) {
      source.notes.push_back(fmt::format(
          "It has a reading every {} rows or so, which was taken as its step.", spacing));
      source.grid = std::make_shared<const Grid>(source.grid->coarsened(spacing));
      if (counterpart != nullptr)
        source.baseline_grid =
            std::make_shared<const Grid>(source.baseline_grid->coarsened(spacing));
    }
    const double slot = slot_for(source.grid->step.value_or(std::chrono::seconds(1)).count());
    detect::Channel examined{
        {source.grid->values(both.first(rows)), clock_of(source.grid, channels_, slot)}};
    if (counterpart != nullptr)
      examined.baseline = {source.baseline_grid->values(both.subspan(rows)),
                           clock_of(source.baseline_grid, *good_, slot)};
    check_readings(examined);
    standardise(columns_, examined);
    tracks.sources.push_back(std::move(source));
    tracks.channels.push_back(std::move(examined));
  }

 private:
  // The ids of a long table share their column.
  void scale_columns(const Channel& channel, const Channel* counterpart) {
    const std::pair wanted(channel.column, counterpart != nullptr ? counterpart->column : -1);
    if (std::exchange(scaled_pair_, wanted) == wanted) return;
    columns_ = {channels_.table().columns[wanted.first].values,
                counterpart != nullptr ? &good_->table().columns[wanted.second].values : nullptr};
  }

  void add_baseline(Source& source, const Channel& counterpart,
                    std::span<const double> column) const {
    source.baseline_channel = counterpart;
    source.baseline_grid = good_->grid(counterpart);
    Notes notes = good_->grid_notes(counterpart);
    note_missing_values(column, *source.baseline_grid, notes);
    for (const std::string& note : notes) source.notes.push_back("In the baseline: " + note);
    const Grid& own = *source.grid;
    const Grid& other = *source.baseline_grid;
    if (!own.is_steady || !other.is_steady || std::abs(*own.step / *other.step - 1) < 0.1) return;
    throw Unfit{fmt::format("has rows {} apart, but those of the baseline are {} apart",
                            format_duration(*own.step), format_duration(*other.step)),
                "use the same sampling in both"};
  }

  // Channels with about the same step get the same slots, so that they can be compared.
  double slot_for(double step) {
    const auto known = slots_.lower_bound(step / 1.02);
    return known != slots_.end() && *known < step * 1.02
               ? *known
               : *slots_.insert(slot_seconds_for(step)).first;
  }

  std::shared_ptr<const detect::Clock> clock_of(const std::shared_ptr<const Grid>& grid,
                                                const Channels& channels, double slot) {
    std::shared_ptr<const detect::Clock>& clock = clocks_[grid];
    if (!clock)
      clock =
          std::make_shared<const detect::Clock>(make_clock(*grid, channels.table().times, slot));
    return clock;
  }

  const Channels& channels_;
  const Channels* good_;
  ScaledColumns columns_;
  std::optional<std::pair<std::int64_t, std::int64_t>> scaled_pair_;
  std::set<double> slots_;
  std::map<std::shared_ptr<const Grid>, std::shared_ptr<const detect::Clock>> clocks_;
};

}  // namespace

Tracks make_tracks(const Table& table, const Table* baseline, bool by_id, ScanResult& result) {
  const Channels channels(table, by_id, result.notes);
  std::optional<Channels> good;
  std::vector<const Channel*> counterparts(channels.all().size());
  if (baseline != nullptr) {
    Notes notes = baseline->notes;
    counterparts = good.emplace(*baseline, by_id && !baseline->ids.empty(), notes)
                       .counterparts(channels, notes);
    for (const std::string& note : notes) result.notes.push_back("In the baseline: " + note);
  }

  result.unexamined = table.unread;
  Tracks tracks;
  TrackMaker maker(channels, good ? &*good : nullptr);
  std::string refusal;
  for (std::size_t i = 0; i < counterparts.size(); ++i) {
    const Channel& channel = channels.all()[i];
    try {
      maker.add(channel, counterparts[i], tracks);
    } catch (const Unfit& unfit) {
      result.unexamined.push_back(tables::excerpt(channel.name) + ' ' + unfit.reason);
      if (refusal.empty())
        refusal =
            (counterparts.size() == 1 ? "the series " + unfit.reason : result.unexamined.back()) +
            "; " + unfit.advice;
    }
  }
  if (tracks.size() == 0) throw InvalidArgument("scan: " + refusal);

  if (!good) return tracks;
  const std::set<const Channel*> paired(counterparts.begin(), counterparts.end());
  for (const Channel& channel : good->all()) {
    if (!paired.contains(&channel))
      result.unexamined.push_back(tables::excerpt(channel.name) + " is in the baseline only");
  }
  return tracks;
}

}  // namespace kalta::scanning
