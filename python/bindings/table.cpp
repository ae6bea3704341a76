#include "table.hpp"

#include <array>

#include "kalta/frame.hpp"
#include "kalta/inspect.hpp"
#include "kalta/time_order.hpp"

namespace kalta::python {
namespace {

using Texts = std::vector<std::string>;

template <class T>
std::span<const T> span_of(nb::handle array) {
  if (array.is_none()) return {};
  const auto values = nb::cast<Dense<T>>(array, /*convert=*/false);
  return {values.data(), values.size()};
}

template <class T>
std::vector<T> vector_of(nb::handle array) {
  if (array.is_none()) return {};
  const auto values = nb::cast<Dense<T>>(array);
  return {values.data(), values.data() + values.size()};
}

template <class T>
nb::object array_or_none(std::vector<T>&& values) {
  return values.empty() ? nb::none() : nb::cast(to_array(std::move(values)));
}

/// What kalta._table needs to view the values in place: NumPy's array interface, and their owner.
nb::dict fields_of(const Column& column) {
  constexpr std::array codes{"f8", "f4", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"};
  using Storage = std::shared_ptr<const void>;
  nb::dict fields;
  fields["name"] = text_of(column.name);
  fields["address"] = reinterpret_cast<std::uintptr_t>(column.values.data());
  fields["dtype"] = codes.at(static_cast<int>(column.values.dtype()));
  fields["size"] = column.values.size();
  fields["stride"] = column.values.byte_stride();
  fields["owner"] = nb::capsule(new Storage(column.storage),
                                [](void* held) noexcept { delete static_cast<Storage*>(held); });
  return fields;
}

nb::dict fields_of(const ColumnRole& column) {
  nb::dict fields;
  fields["name"] = text_of(column.name);
  fields["role"] = to_string(column.role);
  fields["is_used"] = column.is_used;
  fields["reason"] = text_of(column.reason);
  fields["option"] = column.option;
  return fields;
}

nb::dict fields_of(const Guess& guess) {
  nb::dict fields;
  fields["subject"] = guess.subject;
  fields["value"] = text_of(guess.value);
  fields["option"] = guess.option;
  return fields;
}

std::optional<double> seconds_of(const std::optional<std::chrono::duration<double>>& duration) {
  return duration ? std::optional(duration->count()) : std::nullopt;
}

nb::dict fields_of(const Gap& gap) {
  nb::dict fields;
  fields["after"] = gap.after;
  fields["before"] = gap.before;
  fields["seconds"] = seconds_of(gap.length);
  return fields;
}

nb::dict fields_of(const SeriesSpan& series) {
  nb::list gaps;
  for (const Gap& gap : series.gaps) gaps.append(fields_of(gap));
  nb::dict fields;
  fields["id"] = series.id;
  fields["rows"] = series.rows;
  fields["start"] = series.start;
  fields["end"] = series.end;
  fields["step_seconds"] = seconds_of(series.step);
  fields["gap_count"] = series.gap_count;
  fields["gaps"] = gaps;
  fields["closure_count"] = series.closure_count;
  return fields;
}

template <class Item>
nb::list list_of(const std::vector<Item>& items) {
  nb::list all;
  for (const Item& item : items) all.append(fields_of(item));
  return all;
}

nb::dict fields_of(Table table) {
  nb::dict fields;
  fields["columns"] = list_of(table.columns);
  fields["time"] = array_or_none(std::move(table.times.nanoseconds));
  fields["has_dates"] = table.times.has_dates;
  fields["utc_offsets"] = array_or_none(std::move(table.times.utc_offsets));
  fields["zone"] = table.times.zone.empty() ? nb::none() : text_of(table.times.zone);
  fields["notes"] = texts_of(table.notes);
  fields["ids"] = texts_of(table.ids);
  fields["id_of_row"] = array_or_none(std::move(table.id_of_row));
  fields["steps"] = array_or_none(std::move(table.steps));
  fields["unread"] = texts_of(table.unread);
  fields["roles"] = list_of(table.roles);
  fields["guesses"] = list_of(table.guesses);
  return fields;
}

/// From what kalta._read_options returns, which leaves out what is not set.
ReadOptions read_options_of(const nb::dict& given) {
  ReadOptions options;
  const auto set = [&]<class T>(const char* name, T& target) {
    if (given.contains(name)) target = nb::cast<T>(given[name]);
  };
  set("columns", options.columns);
  set("all_readings", options.all_readings);
  set("all_numbers", options.all_numbers);
  set("id_column", static_cast<Texts&>(options.id_column));
  set("time_column", options.time_column);
  set("read_times", options.read_times);
  set("encoding", options.encoding);
  set("header_row", options.header_row);
  set("sheet", options.sheet);
  set("missing", options.missing);
  set("from_time", options.from);
  set("to_time", options.to);
  set("ids", options.ids);
  if (given.contains("separator"))
    options.separator = nb::cast<std::string>(given["separator"]).front();
  if (given.contains("decimal")) options.decimal = nb::cast<std::string>(given["decimal"]).front();
  if (given.contains("date_order"))
    options.date_order = DateOrder{nb::cast<int>(given["date_order"])};
  return options;
}

/// From what kalta._frames makes of a pandas column.
FrameColumn frame_column_of(const nb::dict& given) {
  const auto name = nb::cast<std::string>(given["name"]);
  if (given.contains("numbers")) return {name, nb::cast<SeriesView>(given["numbers"])};
  if (given.contains("places"))
    return {name, FrameColumn::Text{nb::cast<Texts>(given["distinct"]),
                                    span_of<std::int64_t>(given["places"])}};
  return {name, FrameColumn::Times{span_of<std::int64_t>(given["ticks"]),
                                   nb::cast<std::int64_t>(given["nanoseconds_per_tick"]),
                                   nb::cast<bool>(given["has_dates"]),
                                   span_of<std::int16_t>(given["utc_offsets"])}};
}

}  // namespace

Table table_of(nb::handle given) {
  Table table{.times = {.utc_offsets = vector_of<std::int16_t>(given.attr("utc_offsets"))},
              .notes = nb::cast<Texts>(given.attr("notes")),
              .ids = nb::cast<Texts>(given.attr("ids")),
              .id_of_row = vector_of<std::int64_t>(given.attr("id_of_row")),
              .steps = vector_of<double>(given.attr("steps")),
              .unread = nb::cast<Texts>(given.attr("unread"))};
  if (const nb::object time = given.attr("time"); !time.is_none()) {
    table.times.has_dates = nb::cast<std::string>(time.attr("dtype").attr("kind")) == "M";
    const nb::object in_nanoseconds =
        time.attr("astype")(table.times.has_dates ? "M8[ns]" : "m8[ns]", "copy"_a = false);
    table.times.nanoseconds = vector_of<std::int64_t>(in_nanoseconds.attr("view")("i8"));
  }
  for (const auto& [name, values] : nb::cast<nb::dict>(given.attr("columns")))
    table.columns.push_back({nb::cast<std::string>(name), nb::cast<SeriesView>(values)});
  return table;
}

KALTA_BINDINGS(table, m) {
  m.def("read_table",
        [](const std::vector<nb::bytes>& names, const nb::dict& given, const Job& job) {
          std::vector<std::filesystem::path> paths;
          for (const nb::bytes& name : names) paths.emplace_back(name.c_str());
          const ReadOptions options = read_options_of(given);
          return fields_of(job.run(
              [&](const Execution& execution) { return read_table(paths, options, execution); }));
        });
  m.def("read_columns", [](const std::vector<nb::dict>& given_columns, const nb::dict& given) {
    std::vector<FrameColumn> columns;
    for (const nb::dict& column : given_columns) columns.push_back(frame_column_of(column));
    const ReadOptions options = read_options_of(given);
    return fields_of(without_gil([&] { return read_frame(columns, options); }));
  });
  m.def("read_arrow", [](nb::handle capsule, const nb::dict& given) {
    auto* stream =
        static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
    if (stream == nullptr) throw nb::python_error();
    const ReadOptions options = read_options_of(given);
    return fields_of(without_gil([&] { return read_frame(*stream, options); }));
  });
  m.def("inspect", [](nb::handle given) {
    const Inspection inspection = inspect(table_of(given));
    nb::dict fields;
    fields["rows"] = inspection.rows;
    fields["series"] = list_of(inspection.series);
    fields["notes"] = texts_of(inspection.notes);
    return fields;
  });

  nb::class_<TimeOrder>(m, "TimeOrder")
      .def_ro("id", &TimeOrder::id)
      .def_prop_ro("step_seconds", [](const TimeOrder& order) { return seconds_of(order.step); })
      .def("rows", [](const TimeOrder& order) { return array_or_none(std::vector(order.rows)); })
      .def("holes", [](const TimeOrder& order) { return to_array(std::vector(order.holes)); })
      .def("broken_windows", &TimeOrder::broken_windows)
      .def("rows_in", [](const TimeOrder& order, double seconds, nb::handle table) {
        return order.rows_in(std::chrono::duration<double>(seconds), table_of(table).times);
      });
  m.def("time_orders", [](nb::handle given, bool by_id) {
    const Table table = table_of(given);
    const std::vector<TimeOrder> orders = without_gil([&] { return time_orders(table, by_id); });
    std::vector<std::vector<bool>> has_column;
    for (std::size_t i = 0; i < table.columns.size(); ++i)
      has_column.push_back(ids_with_column(table, i));
    nb::dict fields;
    fields["orders"] = orders;
    fields["notes"] = texts_of(notes_of(orders, table));
    fields["has_column"] = has_column;
    return fields;
  });
}

}  // namespace kalta::python
