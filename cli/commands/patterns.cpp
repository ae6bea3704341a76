// kalta discords and kalta motifs.

#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "kalta/discords.hpp"
#include "kalta/motifs.hpp"
#include "output.hpp"
#include "window_option.hpp"

namespace kalta::cli {
namespace {

/// The cells of CSV that say where a window starts: its row of the file, and its time if any.
std::string place_cells(const OneColumn& input, std::int64_t place, std::int64_t window) {
  const TimeOrder& order = input.series.front();
  const std::int64_t position = order.position_of(place);
  std::string cells = std::to_string(first_row_of(order, position, window));
  if (!input.table.times.nanoseconds.empty())
    cells += ',' + format_time(input.table.times, order.row(position));
  return cells;
}

std::string place_header(const OneColumn& input, const std::string& row, const std::string& time) {
  return input.table.times.nanoseconds.empty() ? row : row + ',' + time;
}

/// What the two commands share.
class PatternCommand : public Command {
 public:
  void run() final {
    const Execution execution = compute_.execution();
    if (path_ == "-" && other_path_ == "-")
      throw InvalidArgument("FILE and OTHER are both standard input; give a file for one of them");
    refuse_to_overwrite({path_, other_path_.value_or(path_)}, output_path_);
    Output output(output_path_);
    OneColumn own({path_}, input_.options(), execution);
    own.keep_first_series();
    const std::vector<std::int64_t> windows = window_.range_in(own.series.front(), own.table.times);
    notes_ = own.notes();
    note_broken_windows(own.series.front(), windows.back(), notes_);
    output.write(find(own, windows, execution));
    output.commit();
    for (const std::string& note : notes_) print_message("note", note);
  }

 protected:
  template <class Options>
  void declare_common(Arguments& arguments, Options& options, const std::string& found) {
    window_
        .declare(
            arguments,
            "The length of a window, in rows or in time; or several, as FROM..TO or FROM..TO:STEP")
        .required();
    arguments.option("-k,--top", "K", options.top,
                     "The most " + found + " of each length (default: 3)");
    arguments.flag("--no-normalize", plain_, "Use plain Euclidean distance, so that level counts");
    arguments.option("--exclusion", "E", options.exclusion,
                     "Ignore neighbors within E rows (default: a quarter of the window)");
    arguments.flag("--skip-constant", options.skip_constant,
                   "Treat a window whose values are all equal as a gap");
    arguments.option("-o,--output", "PATH", output_path_,
                     "The CSV file to write (default: standard output)");
    input_.declare(arguments);
    compute_.declare(arguments);
  }

  /// Returns the CSV.
  virtual std::string find(const OneColumn& own, std::span<const std::int64_t> windows,
                           const Execution& execution) = 0;

  std::string path_;
  std::optional<std::string> other_path_;
  bool plain_ = false;
  InputOptions input_;
  std::vector<std::string> notes_;

 private:
  WindowOption window_;
  std::string output_path_ = "-";
  ComputeOptions compute_;
};

class DiscordsCommand final : public PatternCommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, InputOptions::file_help).required();
    arguments.option("OTHER", "PATH", other_path_, "Look for the neighbors in this series instead");
    declare_common(arguments, options_, "discords");
  }

 private:
  std::string find(const OneColumn& own, std::span<const std::int64_t> windows,
                   const Execution& execution) override {
    options_.normalize = !plain_;
    if (!other_path_)
      return as_csv(own, own, windows,
                    find_discords(own.values().values, windows, options_, execution));
    const OneColumn other = read_other(*other_path_, own, input_, execution, notes_);
    return as_csv(
        own, other, windows,
        find_discords(own.values().values, windows, other.values().values, options_, execution));
  }

  static std::string as_csv(const OneColumn& own, const OneColumn& other,
                            std::span<const std::int64_t> windows,
                            const std::vector<std::vector<Discord>>& found) {
    std::string text = fmt::format("{},length,distance,{}\n", place_header(own, "start", "time"),
                                   place_header(other, "neighbor", "neighbor_time"));
    for (std::size_t w = 0; w < windows.size(); ++w) {
      for (const auto& [start, distance, neighbor] : found[w])
        text += fmt::format("{},{},{},{}\n", place_cells(own, start, windows[w]), windows[w],
                            distance, place_cells(other, neighbor, windows[w]));
    }
    return text;
  }

  FindDiscordOptions options_;
};

class MotifsCommand final : public PatternCommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, InputOptions::file_help).required();
    arguments.option("--radius", "D", options_.radius,
                     "How far an occurrence may be from the first (default: from the data)");
    declare_common(arguments, options_, "motifs");
  }

 private:
  std::string find(const OneColumn& own, std::span<const std::int64_t> windows,
                   const Execution& execution) override {
    options_.normalize = !plain_;
    const std::vector<std::vector<Motif>> found =
        find_motifs(own.values().values, windows, options_, execution);
    std::string text =
        fmt::format("motif,{},length,distance\n", place_header(own, "start", "time"));
    for (std::size_t w = 0, number = 0; w < windows.size(); ++w) {
      for (const Motif& motif : found[w]) {
        for (const auto& [start, distance] : motif.occurrences)
          text += fmt::format("{},{},{},{}\n", number, place_cells(own, start, windows[w]),
                              windows[w], distance);
        ++number;
      }
    }
    return text;
  }

  FindMotifOptions options_;
};

const Registration discords_command("discords", "List the windows that are least like any other",
                                    std::make_unique<DiscordsCommand>());
const Registration motifs_command("motifs", "List the patterns that repeat most closely",
                                  std::make_unique<MotifsCommand>());

}  // namespace
}  // namespace kalta::cli
