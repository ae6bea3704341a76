#include <fmt/core.h>

#include <iterator>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "kalta/matrix_profile.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

void write_csv(const MatrixProfile& profile, Output& output) {
  constexpr std::size_t piece_size = std::size_t{1} << 16;
  std::string text = "distance,index\n";
  for (std::size_t i = 0; i < profile.distance.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{},{}\n", profile.distance[i], profile.index[i]);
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
    arguments.option("--exclusion", "E", exclusion_,
                     "Ignore neighbours within E rows (default: M/4 rounded up; none with OTHER)");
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

    const MatrixProfileOptions options{.normalize = !plain_, .exclusion = exclusion_};
    const Table table = input_.read(path_);
    const SeriesView a = table.columns.front().values;
    std::vector<std::string> notes = table.notes;
    if (other_path_) {
      const Table other = input_.read(*other_path_);
      for (const std::string& note : other.notes) notes.push_back(*other_path_ + ": " + note);
      write_csv(matrix_profile(a, window_, other.columns.front().values, options, execution),
                output);
    } else {
      write_csv(matrix_profile(a, window_, options, execution), output);
    }
    output.commit();
    for (const std::string& note : notes) print_message("note", note);
  }

 private:
  std::string path_;
  std::optional<std::string> other_path_;
  std::int64_t window_ = 0;
  bool plain_ = false;
  std::optional<std::int64_t> exclusion_;
  std::string output_path_ = "-";
  InputOptions input_{/*read_times=*/false};
  ComputeOptions compute_;
};

const Registration registration("profile", "Write each window's distance to its nearest neighbour",
                                std::make_unique<ProfileCommand>());

}  // namespace
}  // namespace kalta::cli
