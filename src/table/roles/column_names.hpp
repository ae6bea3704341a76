#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What a column's name hints at. Letter case and punctuation do not matter. A hint never decides
/// alone: the content must agree.
namespace kalta::tables {

enum class DatePart { year, month, day, day_of_year, hour, minute, second, hour_and_minute };

/// "Timestamp", "date", "t", "time (s)" and the like.
bool names_time(std::string_view name);
/// Whether it promises dates, and not just the time since a start.
bool names_date(std::string_view name);
/// Whether it names nothing but a time or a step: "time", "step" or "cycle", but not "cycle time".
bool names_step(std::string_view name);
/// The seconds in the unit of a name such as "time_ms" or "Seconds".
std::optional<double> time_unit_of(std::string_view name);
/// "year", "mo", "hr" and the like. "mm" is the month.
std::optional<DatePart> date_part_named(std::string_view name);
/// "id", "index", "no", "Unnamed: 0" and the like.
bool names_index(std::string_view name);
/// "id", "sensor_id", "site no" and the like.
bool names_key(std::string_view name);
/// "label", "is_anomaly", "status", "weekday" and the like.
bool names_label(std::string_view name);
/// "id", "unique_id", "sensor", "series" and the like.
bool names_series(std::string_view name);
/// "comment", "notes" and the like.
bool names_remark(std::string_view name);
/// "cpu", "humidity (%)" and the like.
bool names_percentage(std::string_view name);

/// Whether a user who writes `wanted` may mean this column.
bool may_mean_column(std::string_view wanted, std::string_view name, std::size_t position);
/// The position of the column that a user means by a name, or by a position from 0. Throws
/// InvalidArgument if there is none, or several.
std::size_t find_column(const std::vector<std::string>& names, std::string_view wanted);

}  // namespace kalta::tables
