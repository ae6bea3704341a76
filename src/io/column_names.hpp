#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What a column's name says about it. Letter case and punctuation do not matter.
namespace kalta::io {

/// "Timestamp", "date", "t", "time (s)" and the like.
bool names_time(std::string_view name);
/// Whether it promises dates, and not just the time since a start.
bool names_date(std::string_view name);
/// The seconds in the unit of a name such as "time_ms" or "Seconds".
std::optional<double> time_unit_of(std::string_view name);
/// "id", "sensor_id", "index", "label", "is_anomaly", "year" and the like.
bool names_label(std::string_view name);
/// "id", "unique_id", "sensor", "series" and the like.
bool names_series(std::string_view name);

/// The position of the column that a user means by a name, or by a position from 0. Throws
/// InvalidArgument if there is none, or several.
std::size_t find_column(const std::vector<std::string>& names, std::string_view wanted);

/// The first few columns, for a message.
std::string list_columns(const std::vector<std::string>& names);

}  // namespace kalta::io
