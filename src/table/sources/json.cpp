#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <map>

#include "kalta/error.hpp"
#include "runtime/memory.hpp"
#include "table/cells/column_reader.hpp"
#include "table/sources/sources.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

namespace json = simdjson::ondemand;

/// The values of one key, as text.
struct JsonColumn {
  std::string name;
  std::string text;
  std::vector<std::size_t> ends;
  bool has_strings = false;

  void set(std::int64_t row, std::string_view cell) {
    cut(row);
    ends.resize(row, text.size());
    ends.push_back((text += cell).size());
  }
  void cut(std::int64_t rows) {
    if (std::ssize(ends) <= rows) return;
    ends.resize(rows);
    text.resize(rows == 0 ? 0 : ends.back());
  }
  std::string_view operator()(std::int64_t row) const {
    if (row >= std::ssize(ends)) return {};
    const std::size_t start = row == 0 ? 0 : ends[row - 1];
    return std::string_view(text).substr(start, ends[row] - start);
  }
};

std::string joined(const std::string& path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

void check_depth(int depth) {
  constexpr int deepest = 32;
  if (depth > deepest)
    throw InvalidArgument(
        fmt::format("the JSON is nested over {} deep; write flat records", deepest));
}

// Python writes NaN and Infinity, which simdjson gives no type.
json::json_type type_of(json::value& value) {
  json::json_type type{};
  return value.type().get(type) == simdjson::SUCCESS ? type : json::json_type::number;
}

/// An array of the JSON, with a row for each element and a column for each key within those.
class JsonArray {
 public:
  std::string parent;
  std::string key;
  std::int64_t rows = 0;
  std::vector<JsonColumn> columns;

  void add(json::value value, const std::string& path = {}, int depth = 0) {
    check_depth(depth);
    switch (type_of(value)) {
      case json::json_type::object:
        for (auto field : value.get_object()) {
          const std::string name = joined(path, field.unescaped_key());
          add(field.value(), name, depth + 1);
        }
        return;
      case json::json_type::array: {
        std::int64_t place = 0;
        for (auto element : value.get_array())
          add(element.value(), joined(path, std::to_string(place++)), depth + 1);
        return;
      }
      case json::json_type::string:
        column(path).has_strings = true;
        return column(path).set(rows, value.get_string());
      default:
        const std::string_view token = value.raw_json_token();
        return column(path).set(rows, token.substr(0, token.find_first_of(" \t\r\n")));
    }
  }

  void end_row() {
    if (++rows % 4096 == 0)
      runtime::require_host_memory("reading", 24.0 * rows * columns.size(), "split the file");
  }
  void drop_row() {
    for (JsonColumn& each : columns) each.cut(rows);
    while (!columns.empty() && columns.back().ends.empty()) {
      places_.erase(columns.back().name);
      columns.pop_back();
    }
  }
  [[nodiscard]] bool is_list_of_values() const {
    return columns.size() == 1 && columns[0].name.empty();
  }

 private:
  JsonColumn& column(const std::string& name) {
    const auto [entry, is_new] = places_.try_emplace(name, columns.size());
    if (is_new && std::ssize(columns) == most_columns) {
      throw InvalidArgument(fmt::format(
          "the records have over {} keys; write a record for each time step", most_columns));
    }
    if (is_new) columns.push_back({name});
    return columns[entry->second];
  }

  std::map<std::string, std::size_t> places_;
};

class JsonReader {
 public:
  JsonReader(std::string text, const ReadOptions& options)
      : text_(std::move(text)), options_(options) {
    text_.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
  }

  RawTable read() && {
    std::string_view text = text_;
    consume(text, "\ufeff");
    if (is_lines(text)) {
      read_lines(text);
    } else {
      read_document(text);
    }
    return largest_table();
  }

 private:
  // Within a document, a comma would follow the first of two records.
  static bool is_lines(std::string_view text) {
    int whole = 0;
    for (int i = 0; i < 100 && !text.empty(); ++i) {
      const std::string_view line = trimmed(take_line(text));
      if (line == "[" || line == "{" || line.ends_with(": [")) return false;
      if ((line.starts_with('{') && line.ends_with('}')) ||
          (line.starts_with('[') && line.ends_with(']')))
        ++whole;
    }
    return whole > 1;
  }

  json::document parse(std::string_view text) {
    return parser_.iterate(text.data(), text.size(), text_.data() + text_.capacity() - text.data());
  }

  static void require_end(json::document& document) {
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS)
      throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  }

  void read_lines(std::string_view text) {
    JsonArray& records = arrays_.emplace_back();
    Tally faults;
    for (std::int64_t number = 1; !text.empty(); ++number) {
      const std::string_view line = trimmed(take_line(text));
      if (line.empty()) continue;
      try {
        json::document document = parse(line);
        records.add(document.get_value());
        require_end(document);
        records.end_row();
      } catch (const simdjson::simdjson_error&) {
        records.drop_row();
        faults.add(line, number);
        if (line.starts_with('{') && unread_.empty())
          unread_.push_back(fmt::format("the record on line {} cannot be read", number));
      }
    }
    if (faults.count > 3 + records.rows / 10 || records.rows == 0) {
      throw InvalidArgument(
          fmt::format("line {}: {} is not JSON; write a whole record on each line", faults.line,
                      excerpt(faults.text)));
    }
    if (faults.count > 0) {
      notes_.push_back(fmt::format("Left out {} without a JSON record, from line {} ({}).",
                                   counted(faults.count, "line"), faults.line,
                                   excerpt(faults.text)));
    }
  }

  void read_document(std::string_view text) {
    try {
      json::document document = parse(text);
      find_arrays(document.get_value(), {}, {}, 0);
      require_end(document);
    } catch (const simdjson::simdjson_error& error) {
      throw InvalidArgument(fmt::format(
          "the JSON is not valid ({}); write one array of records, or a record on each line",
          error.what()));
    }
  }

  void find_arrays(json::value value, const std::string& parent, const std::string& key,
                   int depth) {
    check_depth(depth);
    const json::json_type type = type_of(value);
    if (type == json::json_type::object) {
      for (auto field : value.get_object()) {
        const std::string name(field.unescaped_key().value());
        find_arrays(field.value(), joined(parent, key), name, depth + 1);
      }
    } else if (type == json::json_type::array) {
      if (std::ssize(arrays_) == most_columns)
        throw InvalidArgument(
            fmt::format("the JSON holds over {} arrays; write one array of records", most_columns));
      JsonArray& array = arrays_.emplace_back();
      array.parent = parent;
      array.key = key;
      for (auto element : value.get_array()) {
        array.add(element.value());
        array.end_row();
      }
    } else {
      loose_values_.add(joined(parent, key), 0);
    }
  }

  // Lists of values that stand side by side, and are as long, are the columns of one table.
  RawTable largest_table() {
    const auto longest = std::ranges::max_element(arrays_, {}, [](const JsonArray& array) {
      return std::pair(array.columns.empty() ? 0 : array.rows, array.columns.size());
    });
    if (longest == arrays_.end() || longest->columns.empty())
      throw InvalidArgument(
          "the JSON holds no array with values; write an array of records, or a record on each "
          "line");
    RawTable table{.rows = longest->rows,
                   .is_written = true,
                   .notes = std::move(notes_),
                   .unread = std::move(unread_)};
    std::vector<std::string> others;
    for (const JsonArray& array : arrays_) {
      const bool is_beside =
          array.is_list_of_values() && array.parent == longest->parent && array.rows == table.rows;
      if (&array != &*longest && !is_beside) {
        others.push_back(joined(array.parent, array.key));
        continue;
      }
      for (const JsonColumn& column : array.columns) {
        const std::string& name = column.name.empty() ? array.key : column.name;
        const std::size_t position = table.columns.size();
        table.columns.push_back(read_cells(
            {.name = name == std::to_string(position) ? "" : name,
             .keeps_labels = column.has_strings || may_hold_ids(name, position, options_),
             .decimal = column.has_strings ? options_.decimal : '.'},
            table.rows, std::cref(column)));
      }
    }
    if (!others.empty())
      table.notes.push_back(fmt::format("Left out the JSON's other arrays: {}.", excerpts(others)));
    if (loose_values_.count > 0) {
      table.notes.push_back(fmt::format("Left out {} outside the JSON's arrays, first {}.",
                                        counted(loose_values_.count, "value"),
                                        excerpt(loose_values_.text)));
    }
    return table;
  }

  std::string text_;
  const ReadOptions& options_;
  json::parser parser_;
  std::vector<JsonArray> arrays_;
  Tally loose_values_;
  Notes notes_;
  Notes unread_;
};

}  // namespace

// A header such as [s],[V] or a log's [2024-01-31] starts with a bracket too.
bool is_json(std::string_view start) {
  const auto skip_space = [&] {
    start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  };
  consume(start, "\ufeff");
  skip_space();
  if (consume(start, "[")) {
    skip_space();
    const std::string_view first = start.substr(0, start.find_first_of(", \r\n"));
    return start.find_first_of("{[]\"") == 0 || first == "null" ||
           kind_of(first) == CellKind::number;
  }
  // A title may stand above lines of records.
  const auto is_near = [&](std::string_view opening) {
    return start.substr(0, 512).find(opening) != std::string_view::npos;
  };
  if (!consume(start, "{"))
    return is_near("\n{\"") || (is_near("\": ") && (is_near("\n{\n") || is_near("\n[\n")));
  skip_space();
  return start.starts_with('"') || start.starts_with('}');
}

RawTable read_json(Bytes& bytes, const ReadJob& job) {
  return JsonReader(bytes.read_all(4), job.options).read();
}

}  // namespace kalta::tables
