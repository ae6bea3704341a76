#include "kalta/watch.hpp"

#include "command.hpp"
#include "compute.hpp"
#include "growing_file.hpp"
#include "input.hpp"
#include "kalta/table_stream.hpp"
#include "output.hpp"
#include "scan/formats.hpp"
#include "window_option.hpp"

namespace kalta::cli {
namespace {

void show(const WatchResult& result) {
  for (const std::string& note : result.notes) print_message("note", note);
  for (const WatchEvent& event : result.events) print(as_json(event));
}

class WatchCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, "Delimited text that grows (default: standard input)");
    window_.declare(arguments);
    arguments.option("--baseline", "PATH", baseline_path_,
                     "Good data to measure against (default: the recent past)");
    arguments.option("--history", "N", options_.history,
                     "The past samples that count as normal (default: 64 windows, or 2048)");
    arguments.option("--false-alarm-rate", "P", options_.false_alarm_rate,
                     "The chance of a false alarm in one history's length (default: 0.01)");
    arguments.flag("--no-follow", no_follow_,
                   "Stop at the end of FILE instead of waiting for more");
    input_.declare_layout(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    if (path_ == "-" && baseline_path_ == "-") {
      throw InvalidArgument(
          "FILE and --baseline are both standard input; give a file for one of them");
    }
    window_.store(options_.window, options_.window_duration);
    Execution execution = compute_.execution();
    execution.on_progress = nullptr;
    GrowingFile file(path_, !no_follow_);

    // The first rows cannot show that a column will stay constant, or only move one way.
    ReadOptions reading = input_.options();
    reading.all_readings = true;
    Watch watch = baseline_path_ ? with_baseline(reading, execution) : Watch(options_);
    TableStream stream(reading);
    for (bool has_ended = false; !has_ended;) {
      const std::string_view bytes = file.read();
      has_ended = bytes.empty();
      std::optional<Table> rows;
      try {
        rows = has_ended ? stream.finish() : stream.append(bytes);
      } catch (const InvalidArgument& error) {
        throw InvalidArgument(file.name() + ": " + error.what());
      }
      if (!rows) continue;
      show({.notes = rows->notes});
      show(watch.append(*rows, execution));
    }
    show(watch.finish(execution));
  }

 private:
  [[nodiscard]] Watch with_baseline(const ReadOptions& reading, const Execution& execution) const {
    const Table baseline = read_table(*baseline_path_, reading);
    for (const std::string& note : baseline.notes)
      print_message("note", "In the baseline: " + note);
    return {baseline, options_, execution};
  }

  std::string path_ = "-";
  std::optional<std::string> baseline_path_;
  WatchOptions options_;
  bool no_follow_ = false;
  WindowOption window_;
  InputOptions input_;
  ComputeOptions compute_;
};

const Registration watch_command("watch",
                                 "Print each new anomaly of a growing file as a line of JSON",
                                 std::make_unique<WatchCommand>());

}  // namespace
}  // namespace kalta::cli
