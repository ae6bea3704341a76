#include "search/haystack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kalta/error.hpp"

namespace kalta::cli {
namespace {

Column end_to_end(const Column& column, const std::vector<TimeOrder>& series) {
  if (series.size() == 1) return series.front().values_with_gaps(column);
  const auto all = std::make_shared<std::vector<double>>();
  for (const TimeOrder& order : series) {
    const std::vector<double> own = order.values_with_gaps(column).values.to_float64();
    all->insert(all->end(), own.begin(), own.end());
    all->push_back(NAN);
  }
  return {column.name, *all, all};
}

}  // namespace

Haystack::Haystack(const Table& table, const std::vector<TimeOrder>& series,
                   std::vector<std::int64_t> columns)
    : table_(table), series_(series), columns_(std::move(columns)), starts_{0} {
  for (const std::int64_t column : columns_)
    values_.push_back(end_to_end(table.columns[column], series));
  for (const TimeOrder& order : series)
    starts_.push_back(starts_.back() + order.size + std::ssize(order.holes) + 1);
}

Resemblances Haystack::find(std::vector<std::vector<double>> query, const SearchOptions& options,
                            const Execution& execution) const {
  Resemblances found{.columns = columns_, .query = std::move(query), .options = options};
  std::vector<SeriesView> channels;
  channels.reserve(values_.size());
  for (const Column& column : values_) channels.push_back(column.values);
  for (const Match& match : search(found.query, channels, options, execution)) {
    const auto series = std::ranges::upper_bound(starts_, match.start) - starts_.begin() - 1;
    const std::int64_t position = series_[series].position_of(match.start - starts_[series]);
    found.matches.push_back({{series, position, std::ssize(found.query[0])}, match.distance});
  }
  return found;
}

Resemblances Haystack::find(const Passage& source, const SearchOptions& options,
                            const Execution& execution) const {
  Resemblances found = find(query_at(source, options.normalize), options, execution);
  found.source = source;
  return found;
}

std::vector<std::vector<double>> Haystack::query_at(const Passage& source, bool normalize) const {
  constexpr std::int64_t shortest = 4;
  if (source.length < shortest) {
    throw InvalidArgument(
        fmt::format("the stretch is too short to have a shape; use {} rows or more", shortest));
  }
  const TimeOrder& order = series_[source.series];
  const auto hole = std::ranges::upper_bound(order.holes, source.position);
  if (hole != order.holes.end() && *hole < source.position + source.length) {
    throw InvalidArgument(fmt::format(
        "the stretch has a gap in its times after row {}; use one without", order.row(*hole - 1)));
  }
  TimeOrder part{.size = source.length};
  for (std::int64_t i = 0; i < source.length; ++i)
    part.rows.push_back(order.row(source.position + i));
  std::vector<std::vector<double>> query;
  for (const std::int64_t place : columns_) {
    const Column& column = table_.columns[place];
    const auto& values = query.emplace_back(part.values(column).values.to_float64());
    const auto gap = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); });
    if (gap != values.end()) {
      throw InvalidArgument(fmt::format("'{}' has no value in row {}; use a stretch without a gap",
                                        column.name, part.rows[gap - values.begin()]));
    }
    if (normalize && std::ranges::count(values, values[0]) == source.length) {
      throw InvalidArgument(fmt::format(
          "'{}' is constant in that stretch, which so has no shape; use one in which it varies",
          column.name));
    }
  }
  return query;
}

}  // namespace kalta::cli
