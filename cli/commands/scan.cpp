#include "kalta/scan.hpp"

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "output.hpp"
#include "scan_output.hpp"

namespace kalta::cli {
namespace {

class ScanCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, InputOptions::file_help).required();
    arguments.option("-w,--window", "48|1d", window_,
                     "The length of a pattern, in samples or in time (default: the period)");
    arguments.option("-k,--top", "K", options_.top, "The most anomalies to list (default: 5)");
    arguments.option("--motifs", "K", options_.motifs, "The most motifs to list (default: 3)");
    arguments.flag("--json", json_, "Write JSON instead of tables");
    input_.declare(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    if (window_) set_window(*window_);
    const Execution execution = compute_.execution();
    const Table table = input_.read(path_);
    ScanResult result = scan(table.columns.front().values, table.times, options_, execution);
    result.notes.insert(result.notes.begin(), table.notes.begin(), table.notes.end());
    if (json_) return print(scan_as_json(result, table));
    print(scan_as_text(result, table));
    for (const std::string& note : result.notes) print_message("note", note);
  }

 private:
  void set_window(const std::string& text) {
    if (text.find_first_not_of("-.0123456789") == std::string::npos) {
      return Arguments::parse("--window", text, options_.window);
    }
    try {
      options_.window_duration = parse_duration(text);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(std::string("--window ") + error.what() + ", or a number of samples");
    }
  }

  std::string path_;
  std::optional<std::string> window_;
  ScanOptions options_;
  bool json_ = false;
  InputOptions input_{/*read_times=*/true};
  ComputeOptions compute_;
};

const Registration registration("scan", "Find what is unusual and what repeats in a file",
                                std::make_unique<ScanCommand>());

}  // namespace
}  // namespace kalta::cli
