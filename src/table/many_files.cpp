#include "table/many_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "kalta/error.hpp"
#include "runtime/memory.hpp"
#include "table/recordings.hpp"
#include "table/roles/readings.hpp"
#include "table/roles/roles.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

std::string_view kind_of_times(const Table& table) {
  if (table.times.nanoseconds.empty()) return table.steps.empty() ? "no times" : "step numbers";
  return table.times.has_dates ? "dates" : "times without dates";
}

std::string extension_of(const std::string& path) {
  return lowercase(std::filesystem::path(path).extension().string());
}

/// Gives the columns of each file their roles, with what any of the files has settled.
class FileRoles {
 public:
  FileRoles(std::vector<Part>& parts, const ReadJob& job)
      : parts_(parts), job_(job), options_(job.options) {
    options_.all_readings = true;
    keeps_apart_ = std::erase_if(options_.id_column, [&](const std::string& name) {
                     return lowercase(name) == "file" && !has_columns(parts.front(), {name});
                   }) > 0;
    for (const Part& part : parts) {
      for (const RawColumn& column : part.table.columns) {
        if (!options_.date_order && column.times && column.times->needs_order())
          options_.date_order = column.times->proven_order();
      }
    }
  }

  [[nodiscard]] bool keeps_apart() const { return keeps_apart_; }

  // A small file may hold a single id, so the largest is the judge of the ids and the kind of
  // times.
  std::vector<FileTable> assign() {
    std::vector<Part*> by_size;
    for (Part& part : parts_) by_size.push_back(&part);
    std::ranges::stable_sort(by_size, std::greater(),
                             [](const Part* part) { return part->table.rows; });
    std::map<const Part*, Table> tables;
    for (Part* part : by_size) {
      try {
        if (part->failure.empty()) tables.emplace(part, assign(*part));
      } catch (const InvalidArgument& error) {
        if (part->was_named) throw InvalidArgument(fmt::format("{}: {}", part->name, error.what()));
        part->failure = error.what();
      }
    }
    std::vector<FileTable> files;
    for (auto& [part, table] : tables) files.push_back({part->name, std::move(table)});
    return files;
  }

 private:
  static bool has_columns(const Part& part, const std::vector<std::string>& names) {
    return std::ranges::all_of(names, [&](const std::string& name) {
      return std::ranges::count(part.table.columns, name, &RawColumn::name) == 1;
    });
  }

  Table assign(Part& part) {
    if (part.table.rows == 0) throw InvalidArgument("there are no data rows");
    ReadOptions options = options_;
    if (options.id_column.empty() && has_columns(part, key_))
      options.id_column.assign(key_.begin(), key_.end());
    Table table = assign_roles(std::move(part.table), options, job_.execution);
    if (times_.empty()) times_ = kind_of_times(table);
    if (kind_of_times(table) != times_)
      throw InvalidArgument(
          fmt::format("it has {} where the largest file has {}; read it on its own",
                      kind_of_times(table), times_));
    for (const ColumnRole& role : key_.empty() ? table.roles : std::vector<ColumnRole>()) {
      if (role.role == Role::id) key_.push_back(role.name);
    }
    return table;
  }

  std::vector<Part>& parts_;
  const ReadJob& job_;
  ReadOptions options_;
  bool keeps_apart_ = false;
  std::vector<std::string> key_;
  std::string_view times_;
};

class Concatenation {
 public:
  explicit Concatenation(std::vector<Recording>& recordings) {
    for (const Recording& recording : recordings) {
      for (const FileTable& file : recording.files) plan(file.table);
    }
    // Files of one column each are series of one kind, whatever each calls its column.
    shares_one_column_ &= recordings.size() > 1 && names_.size() > 1;
    if (shares_one_column_) names_ = {"value"};
    runtime::require_host_memory("reading", 16.0 * rows_ * (names_.size() + 2),
                                 "read fewer files at a time");
    values_.assign(names_.size(), std::vector<double>(rows_, NAN));
    for (Recording& recording : recordings) {
      for (FileTable& file : recording.files)
        add(std::exchange(file.table, {}), file.path, recording.name);
    }
  }

  Table finish(std::size_t files) && {
    for (std::size_t i = 0; i < names_.size(); ++i)
      table_.columns.push_back(owning_column(names_[i], std::move(values_[i])));
    if (!table_.times.utc_offsets.empty())
      table_.times.utc_offsets.resize(rows_, Timeline::no_zone);
    for (const auto& [note, paths] : notes_) {
      const std::string others =
          paths.size() > 1 ? " and " + counted(std::ssize(paths) - 1, "other") : "";
      table_.notes.push_back(
          paths.size() == files ? note : fmt::format("In {}{}: {}", paths.front(), others, note));
    }
    return std::move(table_);
  }

 private:
  // Columns that share a name within a file are paired in order.
  std::vector<std::size_t> places_of(const Table& table) {
    std::vector<std::size_t> places;
    std::map<std::string, int> seen;
    for (const Column& column : table.columns) {
      const std::string name = lowercase(column.name);
      const auto [entry, is_new] = places_.try_emplace({name, seen[name]++}, names_.size());
      if (is_new) names_.push_back(column.name);
      places.push_back(entry->second);
    }
    return places;
  }

  void plan(const Table& table) {
    rows_ += table.rows();
    shares_one_column_ &= table.columns.size() == 1;
    places_of(table);
  }

  void add(const Table& part, const std::string& path, const std::string& recording) {
    const std::vector<std::size_t> places = places_of(part);
    for (std::size_t i = 0; i < places.size(); ++i)
      std::ranges::copy(part.columns[i].values.to_float64(),
                        values_[shares_one_column_ ? 0 : places[i]].begin() + done_);
    const auto append = [](auto& all, const auto& more) {
      all.insert(all.end(), more.begin(), more.end());
    };
    if (!part.times.utc_offsets.empty()) table_.times.utc_offsets.resize(done_, Timeline::no_zone);
    append(table_.times.utc_offsets, part.times.utc_offsets);
    append(table_.times.nanoseconds, part.times.nanoseconds);
    append(table_.steps, part.steps);
    table_.times.has_dates = part.times.has_dates;
    add_ids(part, recording);
    done_ += part.rows();

    for (const std::string& note : part.notes) {
      const auto [entry, is_new] = note_places_.try_emplace(note, notes_.size());
      if (is_new) notes_.emplace_back(note, Notes());
      notes_[entry->second].second.push_back(path);
    }
    for (const std::string& phrase : part.unread)
      table_.unread.push_back(fmt::format("in {}, {}", path, phrase));
    for (const ColumnRole& role : part.roles) {
      if (role_names_.insert(role.name).second) table_.roles.push_back(role);
    }
    if (table_.guesses.empty()) table_.guesses = part.guesses;
  }

  void add_ids(const Table& part, const std::string& recording) {
    if (recording.empty() && part.ids.empty()) return;
    std::vector<std::int64_t> places;
    for (const std::string& id : part.ids.empty() ? Notes{""} : part.ids) {
      const auto [entry, is_new] =
          id_places_.try_emplace(std::string(trimmed(recording + ' ' + id)), table_.ids.size());
      if (is_new) table_.ids.push_back(entry->first);
      places.push_back(entry->second);
    }
    for (std::int64_t row = 0; row < part.rows(); ++row)
      table_.id_of_row.push_back(places[part.ids.empty() ? 0 : part.id_of_row[row]]);
  }

  Table table_;
  std::int64_t rows_ = 0;
  std::int64_t done_ = 0;
  bool shares_one_column_ = true;
  std::vector<std::string> names_;
  std::map<std::pair<std::string, int>, std::size_t> places_;
  std::vector<std::vector<double>> values_;
  std::map<std::string, std::int64_t> id_places_;
  std::set<std::string> role_names_;
  /// Each distinct note, with the files that have it.
  std::vector<std::pair<std::string, Notes>> notes_;
  std::map<std::string, std::size_t> note_places_;
};

std::string what_was_done(const std::vector<Recording>& recordings, std::size_t files) {
  if (recordings.size() == files)
    return fmt::format("Each of the {} files was taken as a recording of its own, named after it.",
                       files);
  const std::vector<FileTable>& first = recordings.front().files;
  return fmt::format(
      "Joined {} files into {} in the order of time, from {}. Rows count on through them; "
      "--id-column file keeps them apart.",
      files,
      recordings.size() == 1 ? "one recording" : counted(std::ssize(recordings), "recording"),
      first.front().path);
}

}  // namespace

Table join_parts(std::vector<Part> parts, const ReadJob& job) {
  FileRoles roles(parts, job);
  std::vector<FileTable> files = roles.assign();
  if (files.empty())
    throw InvalidArgument(fmt::format("{}: {}", parts.front().name, parts.front().failure));
  const std::size_t count = files.size();
  std::set<std::string> extensions;
  for (const FileTable& file : files) extensions.insert(extension_of(file.path));

  Table table;
  if (count == 1) {
    table = std::move(files.front().table);
  } else {
    std::vector<Recording> recordings = find_recordings(std::move(files), roles.keeps_apart());
    const std::string done = what_was_done(recordings, count);
    table = Concatenation(recordings).finish(count);
    table.notes.insert(table.notes.begin(), done);
  }
  for (const Part& part : parts) {
    if (part.failure.empty()) continue;
    table.notes.push_back(fmt::format("Left out {}: {}.", part.name, part.failure));
    // A text about the data is no loss, but a file like the others is.
    if (extensions.contains(extension_of(part.name)) ||
        !is_one_of(extension_of(part.name), {"", ".md", ".txt", ".pdf", ".png", ".jpg", ".html"}))
      table.unread.push_back(part.name + " cannot be read");
  }
  if (!job.options.all_readings && job.options.columns.empty()) {
    std::vector<Summary> summaries;
    for (const Column& column : table.columns)
      summaries.emplace_back(column.values, table.id_of_row, table.ids.size());
    keep_likeliest(table, summaries);
  }
  return table;
}

}  // namespace kalta::tables
