#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <iterator>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "kalta/matrix_profile.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

/// A pair of columns, or `k` pairs.
struct Neighbours {
  std::string_view prefix;
  const std::vector<double>& distance;
  const std::vector<std::int64_t>& index;
};

void write_csv(const MatrixProfile& profile, Output& output) {
  std::vector<Neighbours> groups{{"", profile.distance, profile.index}};
  if (!profile.left_index.empty()) {
    groups.push_back({"left_", profile.left_distance, profile.left_index});
    groups.push_back({"right_", profile.right_distance, profile.right_index});
  }
  std::string text;
  const auto out = std::back_inserter(text);
  for (const Neighbours& group : groups) {
    for (std::int64_t rank = 1; rank <= profile.k; ++rank) {
      fmt::format_to(out, "{0}distance{1},{0}index{1},", group.prefix,
                     rank == 1 ? "" : fmt::format("_{}", rank));
    }
  }
  text.back() = '\n';

  constexpr std::size_t piece_size = std::size_t{1} << 16;
  for (std::int64_t first = 0; first < std::ssize(profile.index); first += profile.k) {
    for (const Neighbours& group : groups) {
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
    arguments.option("OTHER", "PATH", other_path_,
                     "Look for the neighbours in this series instead");
    arguments.option("-w,--window", "M", window_, "The length of a window, in rows").required();
    arguments.flag("--no-normalize", plain_, "Use plain Euclidean distance, so that level counts");
    arguments.option("--exclusion", "E", options_.exclusion,
                     "Ignore neighbours within E rows (default: M/4 rounded up; none with OTHER)");
    arguments.option("-k", "K", options_.k, "Find the K nearest neighbours (default: 1)");
    arguments.flag("--left-right", options_.left_right,
                   "Also find the nearest earlier and the nearest later windows");
    arguments.flag("--skip-constant", options_.skip_constant,
                   "Treat a window whose values are all equal as a gap");
    arguments.option("--time-budget", "SECONDS", options_.time_budget,
                     "Stop after this long, and write the nearest found by then");
    arguments.option("--checkpoint", "PATH", checkpoint_path_,
                     "Keep the job's state in this file, and resume from it");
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
    refuse_to_overwrite(path_, output_path_);
    if (other_path_) refuse_to_overwrite(*other_path_, output_path_);
    Output output(output_path_);

    options_.normalize = !plain_;
    if (checkpoint_path_) options_.checkpoint = checked_checkpoint(*checkpoint_path_);
    const Table table = input_.read(path_);
    const SeriesView a = table.columns.front().values;
    std::vector<std::string> notes = table.notes;
    MatrixProfile profile;
    if (other_path_) {
      const Table other = input_.read(*other_path_);
      for (const std::string& note : other.notes) notes.push_back(*other_path_ + ": " + note);
      profile = matrix_profile(a, window_, other.columns.front().values, options_, execution);
    } else {
      profile = matrix_profile(a, window_, options_, execution);
    }
    if (profile.completed < 1) {
      notes.push_back(fmt::format(
          "time ran out after {:.3g}% of the pairs, so some windows may have nearer neighbours",
          std::floor(1000 * profile.completed) / 10));
    }
    write_csv(profile, output);
    output.commit();
    for (const std::string& note : notes) print_message("note", note);
  }

 private:
  [[nodiscard]] std::filesystem::path checked_checkpoint(const std::string& path) const {
    const auto resolved = [](const std::string& name) {
      std::error_code unreadable;
      return std::filesystem::weakly_canonical(std::filesystem::absolute(name), unreadable);
    };
    if (path.empty() || path == "-") throw InvalidArgument("--checkpoint needs the name of a file");
    if (output_path_ != "-" && resolved(path) == resolved(output_path_)) {
      throw InvalidArgument("--checkpoint and --output name the same file; use two names");
    }
    return path;
  }

  std::string path_;
  std::optional<std::string> other_path_;
  std::int64_t window_ = 0;
  bool plain_ = false;
  MatrixProfileOptions options_;
  std::optional<std::string> checkpoint_path_;
  std::string output_path_ = "-";
  InputOptions input_{/*read_times=*/false};
  ComputeOptions compute_;
};

const Registration profile_command("profile",
                                   "Write each window's distance to its nearest neighbour",
                                   std::make_unique<ProfileCommand>());

}  // namespace
}  // namespace kalta::cli
