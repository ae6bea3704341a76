#include "kalta/watch.hpp"

#include <fmt/core.h>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "output.hpp"
#include "watch/session.hpp"
#include "window_option.hpp"

namespace kalta::cli {
namespace {

class WatchCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, "Delimited text that grows (default: standard input)");
    window_.declare(
        arguments,
        "The longest stretch whose shape is compared, in samples or in time (default: 48)");
    arguments.option("--baseline", "PATH", baseline_path_,
                     "Good data to measure against (default: the recent past)");
    arguments.option(
        "--history", "N", options_.history,
        "The past samples of each series to compare with (default: 4096, or 16 windows)");
    arguments.option("--false-alarm-rate", "P", options_.false_alarm_rate,
                     "The chance of a false alarm in one history's length (default: 0.01)");
    arguments.option("--pattern", "PATH", pattern_path_,
                     "Also report when this stretch happens again");
    arguments.option("--pattern-match", "R", options_.pattern_match,
                     "The least correlation with it (default: 0.9)");
    arguments.option("--state", "PATH", state_path_,
                     "Keep what was learnt in this file, and go on from it");
    arguments.flag("--no-follow", no_follow_,
                   "Stop at the end of FILE instead of waiting for more");
    receiver_options_.declare(arguments);
    prometheus_.declare(arguments);
    input_.declare_layout(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    const std::string path = path_.value_or("-");
    if (prometheus_.is_given() && path_)
      throw InvalidArgument("both FILE and --prometheus are given; use one");
    if ((path == "-" && !prometheus_.is_given()) + (baseline_path_ == "-") +
            (pattern_path_ == "-") >
        1) {
      throw InvalidArgument(
          "FILE and --baseline or --pattern are both standard input; give a file for one of them");
    }
    window_.store(options_.window, options_.window_duration);
    Execution execution = compute_.execution();
    execution.on_progress = nullptr;

    // The first rows cannot show that a column will stay constant, or only move one way.
    ReadOptions reading = input_.options();
    reading.all_readings = true;
    const std::unique_ptr<Source> source =
        prometheus_.is_given()
            ? follow_prometheus(prometheus_, !no_follow_, reading, options_.history.value_or(4096))
            : follow_text(path, !no_follow_, reading);
    Watch watch = make_watch(execution);
    std::optional<StateFile> state;
    if (state_path_) state.emplace(*state_path_);
    const std::string settings = settings_of(reading);
    Receivers receivers(receiver_options_);
    Session(std::move(watch), *source, receivers, state ? &*state : nullptr, settings, execution)
        .run();
  }

 private:
  Table read_noting(const std::string& path, const ReadOptions& options, const std::string& what,
                    const Execution& execution) {
    Table table = read_table(path, options, execution);
    for (const Column& column : table.columns) {
      const std::vector<double> values = column.values.to_float64();
      given_data_ += what + fingerprint({reinterpret_cast<const char*>(values.data()),
                                         values.size() * sizeof(double)});
    }
    for (const std::string& note : table.notes)
      print_message("note", fmt::format("In the {}: {}", what, note));
    return table;
  }

  Watch make_watch(const Execution& execution) {
    // Alertmanager needs the ends of events, whether or not they are printed.
    options_.resolved = true;
    ReadOptions reading = input_.options_for_all_times();
    if (pattern_path_) {
      const ReadOptions spelling{.encoding = reading.encoding,
                                 .decimal = reading.decimal,
                                 .date_order = reading.date_order};
      options_.pattern = read_noting(*pattern_path_, spelling, "pattern", execution);
      for (Column& column : options_.pattern->columns) {
        // That is how a name that looks like a formula was saved.
        if (column.name.starts_with('\'') &&
            csv_cell(column.name.substr(1)) == csv_cell(column.name))
          column.name.erase(0, 1);
      }
    }
    reading.all_readings = true;
    return baseline_path_ ? Watch(read_noting(*baseline_path_, reading, "baseline", execution),
                                  options_, execution)
                          : Watch(options_);
  }

  [[nodiscard]] std::string settings_of(const ReadOptions& reading) const {
    std::string text = fmt::format(
        "{}\n{}\n{}\n{} {} {} {} {} {}", prometheus_.query.value_or(""),
        prometheus_.step.value_or(""), reading.time_column.value_or(""), reading.read_times,
        options_.window.value_or(0),
        options_.window_duration.value_or(std::chrono::seconds(0)).count(),
        options_.history.value_or(0), options_.false_alarm_rate, options_.pattern_match);
    for (const std::string& column : reading.columns) text += "\ncolumn " + column;
    for (const std::string& column : reading.id_column) text += "\nid " + column;
    return fingerprint(text + given_data_);
  }

  std::optional<std::string> path_;
  std::optional<std::string> baseline_path_;
  std::optional<std::string> pattern_path_;
  std::optional<std::string> state_path_;
  WatchOptions options_;
  /// What stands for the baseline and the pattern.
  std::string given_data_;
  bool no_follow_ = false;
  ReceiverOptions receiver_options_;
  PrometheusOptions prometheus_;
  WindowOption window_;
  InputOptions input_;
  ComputeOptions compute_;
};

const Registration watch_command("watch",
                                 "Print each new anomaly of a growing file as a line of JSON",
                                 std::make_unique<WatchCommand>());

}  // namespace
}  // namespace kalta::cli
