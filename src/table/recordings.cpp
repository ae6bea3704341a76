#include "table/recordings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "table/cells/timestamp.hpp"
#include "table/roles/summary.hpp"
#include "table/selection.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

long double time_of(const Table& table, std::int64_t row) {
  return table.steps.empty() ? static_cast<long double>(table.times.nanoseconds[row])
                             : table.steps[row];
}

// The paths without the folders that they all share, and without extensions unless those differ
// alone.
std::vector<std::string> short_names(const std::vector<FileTable>& files) {
  std::string_view shared = files.front().path;
  for (const FileTable& file : files)
    shared = {shared.begin(), std::ranges::mismatch(shared, file.path).in1};
  const std::size_t start = shared.rfind('/') + 1;
  std::vector<std::string> names;
  std::vector<std::string> stems;
  for (const FileTable& file : files) {
    std::filesystem::path path = names.emplace_back(file.path.substr(start));
    if (is_one_of(path.extension().string(), {".gz", ".zst", ".xz", ".bz2"}))
      path.replace_extension();
    if (std::ranges::any_of(path.extension().string(), is_letter)) path.replace_extension();
    stems.push_back(path.string());
  }
  return std::set(stems.begin(), stems.end()).size() == stems.size() ? stems : names;
}

// A name without the words that may be a date or a number in a row of files. With `from_year`, a
// number before the year stays, as that of a device.
std::string without_dates(std::string_view name, bool from_year) {
  constexpr std::string_view marks = "_-. /=";
  std::string kept;
  bool drops_numbers = !from_year;
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = std::min(name.find_first_of(marks, start), name.size());
    const std::string word = lowercase(name.substr(start, end - start));
    const bool is_month =
        !word.empty() && is_letter(word[0]) && parse_timestamp(word + " 2000").has_value();
    drops_numbers = drops_numbers || is_month || (all_digits(word) && word.size() >= 4);
    const bool is_number =
        all_digits(word) || (word.starts_with("part") && all_digits(word.substr(4)));
    if (!is_month && !(is_number && drops_numbers)) kept += name.substr(start, end + 1 - start);
    start = end + 1;
  }
  return kept.substr(0, kept.find_last_not_of(marks) + 1);
}

class RecordingFinder {
 public:
  explicit RecordingFinder(std::vector<FileTable> files)
      : files_(std::move(files)), names_(short_names(files_)) {
    for (const FileTable& file : files_) {
      const Table& table = file.table;
      if (table.times.nanoseconds.empty() && table.steps.empty()) break;
      Span& span = spans_.emplace_back(Span{time_of(table, 0), time_of(table, 0)});
      for (std::int64_t row = 1; row < table.rows(); ++row)
        span = {std::min(span.start, time_of(table, row)), std::max(span.end, time_of(table, row))};
    }
  }

  // The coarsest grouping by name in which the files of each group continue each other.
  std::vector<Recording> find(bool keeps_apart) && {
    using Path = std::filesystem::path;
    const std::vector<std::function<std::string(const std::string&)>> groupings{
        [](const std::string&) { return ""; },
        [](const std::string& name) { return without_dates(name, false); },
        [](const std::string& name) { return without_dates(name, true); },
        [](const std::string& name) { return Path(name).parent_path().string(); },
        [](const std::string& name) { return Path(name).filename().string(); }};
    for (std::size_t i = 0; i < groupings.size() && !keeps_apart && !spans_.empty(); ++i) {
      std::map<std::string, std::vector<std::size_t>> groups;
      for (std::size_t file = 0; file < files_.size(); ++file)
        groups[groupings[i](names_[file])].push_back(file);
      if (std::ranges::all_of(groups, [&](auto& group) { return is_recording(group.second); }))
        return recordings_of(groups);
    }
    std::vector<Recording> each;
    for (std::size_t i = 0; i < files_.size(); ++i)
      each.emplace_back(Recording{names_[i]}).files.push_back(std::move(files_[i]));
    return each;
  }

 private:
  struct Span {
    long double start;
    long double end;
  };

  bool is_recording(std::vector<std::size_t>& group) const {
    std::ranges::stable_sort(group, {}, [&](std::size_t file) { return spans_[file].start; });
    std::map<std::string, std::size_t> last_file_of_id;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::size_t file = group[i];
      if (i > 0 && !are_alike(group[i - 1], file)) return false;
      std::set<std::size_t> before;
      const std::vector<std::string>& ids = files_[file].table.ids;
      for (const std::string& id : ids.empty() ? std::vector<std::string>{""} : ids) {
        const auto [entry, is_new] = last_file_of_id.try_emplace(id, file);
        if (!is_new) before.insert(std::exchange(entry->second, file));
      }
      if (!std::ranges::all_of(before,
                               [&](std::size_t earlier) { return continues(earlier, file); }))
        return false;
    }
    return true;
  }

  // A logger may gain or lose a column.
  [[nodiscard]] bool are_alike(std::size_t one, std::size_t other) const {
    const Table& a = files_[one].table;
    const Table& b = files_[other].table;
    std::set<std::string> names;
    for (const Table* table : {&a, &b}) {
      for (const Column& column : table->columns) names.insert(lowercase(column.name));
    }
    return a.ids.empty() == b.ids.empty() &&
           2 * (a.columns.size() + b.columns.size() - names.size()) >= names.size();
  }

  [[nodiscard]] bool continues(std::size_t earlier, std::size_t later) const {
    const Span& a = spans_[earlier];
    const Span& b = spans_[later];
    if (b.start == a.start || b.end <= a.end) return false;
    if (b.start < a.end) return repeated_rows(earlier, later).has_value();
    const auto letters = [&](std::size_t file) {
      std::string name = without_dates(names_[file], false);
      std::erase_if(name, is_digit);
      return name;
    };
    return letters(earlier) == letters(later) ||
           b.start - a.end <= std::max(a.end - a.start, b.end - b.start);
  }

  // Which rows of the later file the earlier one has too, unless the two disagree where they
  // overlap.
  [[nodiscard]] std::optional<std::vector<bool>> repeated_rows(std::size_t earlier,
                                                               std::size_t later) const {
    const Table& a = files_[earlier].table;
    const Table& b = files_[later].table;
    const auto key = [](const Table& table, std::int64_t row) {
      return std::pair(time_of(table, row),
                       table.ids.empty() ? "" : std::string_view(table.ids[table.id_of_row[row]]));
    };
    std::map<std::pair<long double, std::string_view>, std::int64_t> known;
    for (std::int64_t row = 0; row < a.rows(); ++row) {
      if (time_of(a, row) >= spans_[later].start) known.emplace(key(a, row), row);
    }
    std::vector<bool> repeated(b.rows());
    std::int64_t balance = 0;
    for (std::int64_t row = 0; row < b.rows(); ++row) {
      if (time_of(b, row) > spans_[earlier].end) continue;
      const auto twin = known.find(key(b, row));
      repeated[row] = twin != known.end() && are_equal(a, twin->second, b, row);
      balance += repeated[row] ? 1 : -5;
    }
    return balance > 0 ? std::optional(repeated) : std::nullopt;
  }

  static bool are_equal(const Table& a, std::int64_t a_row, const Table& b, std::int64_t b_row) {
    return std::ranges::equal(a.columns, b.columns, [&](const Column& one, const Column& other) {
      const double x = value_at(one.values, a_row);
      const double y = value_at(other.values, b_row);
      return x == y || (std::isnan(x) && std::isnan(y));
    });
  }

  void drop_repeated_rows(std::size_t earlier, std::size_t later) {
    if (spans_[later].start > spans_[earlier].end || spans_[later].end <= spans_[earlier].end)
      return;
    const auto repeated = repeated_rows(earlier, later);
    if (!repeated) return;
    Table& table = files_[later].table;
    std::vector<std::int64_t> rows;
    for (std::int64_t row = 0; row < table.rows(); ++row) {
      if (!(*repeated)[row]) rows.push_back(row);
    }
    table.notes.push_back(fmt::format("Left out {} that the file before it has too.",
                                      counted(table.rows() - std::ssize(rows), "row")));
    keep_rows(table, rows);
  }

  std::vector<Recording> recordings_of(
      const std::map<std::string, std::vector<std::size_t>>& groups) {
    std::vector<Recording> recordings;
    for (const auto& [name, group] : groups) {
      Recording& recording = recordings.emplace_back();
      if (groups.size() > 1)
        recording.name = group.size() == 1 || name.empty() ? names_[group.front()] : name;
      for (std::size_t i = group.size(); i-- > 1;) drop_repeated_rows(group[i - 1], group[i]);
      for (const std::size_t file : group) recording.files.push_back(std::move(files_[file]));
    }
    return recordings;
  }

  std::vector<FileTable> files_;
  std::vector<std::string> names_;
  /// Empty without times.
  std::vector<Span> spans_;
};

}  // namespace

std::vector<Recording> find_recordings(std::vector<FileTable> files, bool keeps_apart) {
  return RecordingFinder(std::move(files)).find(keeps_apart);
}

}  // namespace kalta::tables
