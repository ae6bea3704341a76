#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iterator>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "kalta/matrix_profile.hpp"
#include "output.hpp"
#include "window_option.hpp"

namespace kalta::cli {
namespace {

/// A pair of columns, or `k` pairs.
struct Neighbors {
  std::string_view prefix;
  const std::vector<double>& distance;
  const std::vector<std::int64_t>& index;
};

void write_csv(const MatrixProfile& profile, Output& output) {
  std::vector<Neighbors> groups{{"", profile.distance, profile.index}};
  if (!profile.left_index.empty()) {
    groups.push_back({"left_", profile.left_distance, profile.left_index});
    groups.push_back({"right_", profile.right_distance, profile.right_index});
  }
  std::string text;
  const auto out = std::back_inserter(text);
  for (const Neighbors& group : groups) {
    for (std::int64_t rank = 1; rank <= profile.k; ++rank) {
      fmt::format_to(out, "{0}distance{1},{0}index{1},", group.prefix,
                     rank == 1 ? "" : fmt::format("_{}", rank));
    }
  }
  text.back() = '\n';

  constexpr std::size_t piece_size = std::size_t{1} << 16;
  for (std::int64_t first = 0; first < std::ssize(profile.index); first += profile.k) {
    for (const Neighbors& group : groups) {
      for (std::int64_t at = first; at < first + profile.k; ++at) {
        fmt::format_to(out, "{},{},", group.distance[at], group.index[at]);
      }
    }
    text.back() = '\n';
    if (text.size() >= piece_size) {
      output.write(text);
      text.clear();
    }
  }
  output.write(text);
}

class ProfileCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, InputOptions::file_help).required();
    arguments.option("OTHER", "PATH", other_path_, "Look for the neighbors in this series instead");
    window_.declare(arguments, "The length of a window, in rows or in time").required();
    arguments.flag("--no-normalize", plain_, "Use plain Euclidean distance, so that level counts");
    arguments.option(
        "--exclusion", "E", options_.exclusion,
        "Ignore neighbors within E rows (default: a quarter of the window; none with OTHER)");
    arguments.option("-k", "K", options_.k, "Find the K nearest neighbors (default: 1)");
    arguments.flag("--left-right", options_.left_right,
                   "Also find the nearest earlier and the nearest later windows");
    arguments.flag("--skip-constant", options_.skip_constant,
                   "Treat a window whose values are all equal as a gap");
    arguments.option("--time-budget", "SECONDS", options_.time_budget,
                     "Stop after this long, and write the nearest found by then");
    checkpoint_.declare(arguments);
    arguments.option("-o,--output", "PATH", output_path_,
                     "The CSV file to write (default: standard output)");
    input_.declare(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    if (path_ == "-" && other_path_ == "-") {
      throw InvalidArgument("FILE and OTHER are both standard input; give a file for one of them");
    }
    const Execution execution = compute_.execution();
    refuse_to_overwrite({path_, other_path_.value_or(path_)}, output_path_);
    Output output(output_path_);

    options_.normalize = !plain_;
    options_.checkpoint = checkpoint_.path_beside(output_path_);
    OneColumn own({path_}, input_.options(), execution);
    own.keep_first_series();
    const TimeOrder& order = own.series.front();
    const std::int64_t window = window_.rows_in(order, own.table.times);
    std::vector<std::string> notes = own.notes();
    note_broken_windows(order, window, notes);
    if (!std::ranges::is_sorted(order.rows))
      notes.emplace_back("The lines, and the indices, count the rows in the order of time.");
    MatrixProfile profile;
    if (other_path_) {
      const OneColumn other = read_other(*other_path_, own, input_, execution, notes);
      profile =
          matrix_profile(own.values().values, window, other.values().values, options_, execution);
      close_gaps(profile, order, other.series.front());
    } else {
      profile = matrix_profile(own.values().values, window, options_, execution);
      close_gaps(profile, order, order);
    }
    if (profile.completed < 1) {
      notes.push_back(fmt::format(
          "time ran out after {:.3g}% of the pairs, so some windows may have nearer neighbors",
          std::floor(1000 * profile.completed) / 10));
    }
    write_csv(profile, output);
    output.commit();
    for (const std::string& note : notes) print_message("note", note);
  }

 private:
  std::string path_;
  std::optional<std::string> other_path_;
  WindowOption window_;
  bool plain_ = false;
  MatrixProfileOptions options_;
  CheckpointOption checkpoint_;
  std::string output_path_ = "-";
  InputOptions input_;
  ComputeOptions compute_;
};

const Registration profile_command("profile",
                                   "Write each window's distance to its nearest neighbor",
                                   std::make_unique<ProfileCommand>());

}  // namespace
}  // namespace kalta::cli
