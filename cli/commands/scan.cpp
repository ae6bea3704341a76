#include "kalta/scan.hpp"

#include <algorithm>

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "kalta/report.hpp"
#include "kalta/selection.hpp"
#include "output.hpp"
#include "scan/formats.hpp"
#include "services/prometheus.hpp"
#include "window_option.hpp"

namespace kalta::cli {
namespace {

class ScanCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positionals("FILE", paths_, InputOptions::file_help);
    window_.declare(arguments);
    arguments.option("-k,--top", "K", options_.top, "The most anomalies to list (default: 5)");
    arguments.option("--motifs", "K", options_.motifs, "The most motifs to list (default: 3)");
    arguments.option("--baseline", "PATH", baseline_path_,
                     "Good data: learn what is normal from it, and list only what is not");
    arguments.option("--normal", "FROM..TO", normal_,
                     "The same for times or rows of FILE that are known to be good");
    arguments.option("--false-alarm-rate", "P", options_.false_alarm_rate,
                     "The chance, at most, that normal data is called unusual (default: 0.05)");
    arguments.flag("--fail-on-anomaly", fail_on_anomaly_,
                   "Exit with status 3 if the verdict is unusual");
    arguments.option("--surrogates", "N", options_.surrogates,
                     "The random series behind a motif's p-value (default: 19)");
    arguments.flag("--full", full_,
                   "Compare all windows at full resolution, however long it takes");
    arguments.flag("--json", json_, "Write JSON instead of tables");
    arguments.flag("--csv", csv_, "Write the anomalies as CSV instead of tables");
    arguments.option("--report", "OUT.html", report_path_, "Also write a page with charts");
    arguments.option("--scores", "OUT.csv", scores_path_, "Also write a score for each row");
    prometheus_.declare(arguments);
    input_.declare(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    check_combination();
    // A column that is constant or empty may be a dead sensor, and a counter may have jumped.
    ReadOptions reading = input_.options();
    reading.all_readings = true;
    window_.store(options_.window, options_.window_duration);
    options_.by_id = !reading.id_column.empty();
    if (full_) options_.time_budget.reset();
    const Execution execution = compute_.execution();
    std::optional<Output> scores;
    if (scores_path_) scores.emplace(*scores_path_);
    std::optional<Output> report;
    if (report_path_) report.emplace(*report_path_);

    const Table table = prometheus_.is_given() ? Prometheus(prometheus_).read(reading)
                                               : read_files(paths_, reading, execution);
    std::optional<Table> baseline;
    reading.from = reading.to = std::nullopt;
    if (baseline_path_) baseline = read_table(*baseline_path_, reading, execution);
    if (normal_)
      baseline = take_rows(table, rows_in_range(table, *normal_, "--normal", reading.date_order));
    const ScanResult result =
        baseline ? scan(table, *baseline, options_, execution) : scan(table, options_, execution);

    const Findings findings{result, table, baseline ? *baseline : table};
    const Table* good = baseline ? &*baseline : nullptr;
    if (report) {
      const std::string title = paths_.empty() ? prometheus_.query.value_or("") : title_of(paths_);
      report->write(Report(table, time_orders(table, options_.by_id), title).page(result, good));
    }
    if (scores) write_scores(findings, *scores);
    if (report) report->commit();
    if (scores) scores->commit();
    is_unusual_ = result.verdict == Verdict::unusual;
    print(json_ ? to_json(result, table, good) : csv_ ? as_csv(findings) : as_text(findings));
    if (json_) return;
    if (csv_) print_message("verdict", result.summary);
    for (const std::string& note : result.notes) print_message("note", note);
  }

  [[nodiscard]] int status() const override { return fail_on_anomaly_ && is_unusual_ ? 3 : 0; }

 private:
  void check_combination() const {
    if (prometheus_.is_given() != paths_.empty())
      throw InvalidArgument(
          paths_.empty() ? "FILE is required; give a path, - for standard input, or --prometheus"
                         : "both FILE and --prometheus are given; use one");
    if (json_ && csv_) throw InvalidArgument("both --json and --csv are set; use one");
    if (std::ranges::count(paths_, "-") > 0 && baseline_path_ == "-") {
      throw InvalidArgument(
          "FILE and --baseline are both standard input; give a file for one of them");
    }
    if (baseline_path_ && normal_)
      throw InvalidArgument("both --baseline and --normal are given; use one");
    std::vector<std::string> inputs = paths_;
    if (baseline_path_) inputs.push_back(*baseline_path_);
    check_side_output("--report", report_path_, inputs, "--scores", scores_path_);
    check_side_output("--scores", scores_path_, inputs, "--report", report_path_);
  }

  std::vector<std::string> paths_;
  std::optional<std::string> baseline_path_;
  std::optional<std::string> normal_;
  std::optional<std::string> report_path_;
  std::optional<std::string> scores_path_;
  ScanOptions options_;
  bool fail_on_anomaly_ = false;
  bool is_unusual_ = false;
  bool full_ = false;
  bool json_ = false;
  bool csv_ = false;
  WindowOption window_;
  PrometheusOptions prometheus_;
  InputOptions input_;
  ComputeOptions compute_;
};

const Registration scan_command("scan", "Find what is unusual and what repeats in a file",
                                std::make_unique<ScanCommand>());

}  // namespace
}  // namespace kalta::cli
