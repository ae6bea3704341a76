#include "kalta/table.hpp"

#include <cstring>

#include "bindings.hpp"

namespace kalta::python {
namespace {

/// Integers that float64 would round stay integers.
nb::object array_of(const SeriesView& values) {
  const auto copy = [&]<class T>(std::vector<T> all) {
    const auto* first = static_cast<const char*>(values.data());
    for (std::int64_t i = 0; i < values.size(); ++i) {
      std::memcpy(&all[i], first + i * values.byte_stride(), sizeof(T));
    }
    return nb::cast(to_array(std::move(all)));
  };
  if (values.dtype() == DType::int64) return copy(std::vector<std::int64_t>(values.size()));
  if (values.dtype() == DType::uint64) return copy(std::vector<std::uint64_t>(values.size()));
  return nb::cast(to_array(values.to_float64()));
}

std::optional<char> character_of(const std::optional<std::string>& text) {
  return text ? std::optional(text->front()) : std::nullopt;
}

}  // namespace

KALTA_BINDINGS(table, m) {
  m.def("read_table",
        [](const nb::bytes& path, std::vector<std::string> columns, bool all_readings,
           std::optional<std::string> id_column, std::optional<std::string> time_column,
           bool read_times, std::optional<std::string> encoding,
           const std::optional<std::string>& separator, const std::optional<std::string>& decimal,
           std::optional<int> date_order) {
          const std::filesystem::path file = path.c_str();
          const ReadOptions options{
              .columns = std::move(columns),
              .all_readings = all_readings,
              .id_column = std::move(id_column),
              .time_column = std::move(time_column),
              .read_times = read_times,
              .encoding = std::move(encoding),
              .separator = character_of(separator),
              .decimal = character_of(decimal),
              .date_order = date_order ? std::optional(DateOrder{*date_order}) : std::nullopt};
          Table table = without_gil([&] { return read_table(file, options); });

          nb::list named_values;
          for (const Column& each : table.columns) {
            named_values.append(nb::make_tuple(text_of(each.name), array_of(each.values)));
          }
          return nb::make_tuple(named_values, to_array(std::move(table.times.nanoseconds)),
                                table.times.has_dates, to_array(std::move(table.times.utc_offsets)),
                                texts_of(table.notes), texts_of(table.ids),
                                to_array(std::move(table.id_of_row)));
        });
}

}  // namespace kalta::python
