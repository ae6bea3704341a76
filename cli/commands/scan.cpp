#include "kalta/scan.hpp"

#include "command.hpp"
#include "compute.hpp"
#include "input.hpp"
#include "output.hpp"
#include "scan/formats.hpp"
#include "window_option.hpp"

namespace kalta::cli {
namespace {

class ScanCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("FILE", "PATH", path_, InputOptions::file_help).required();
    window_.declare(arguments);
    arguments.option("-k,--top", "K", options_.top, "The most anomalies to list (default: 5)");
    arguments.option("--motifs", "K", options_.motifs, "The most motifs to list (default: 3)");
    arguments.option("--baseline", "PATH", baseline_path_,
                     "Good data: list only what stands out from it");
    arguments.option(
        "--false-alarm-rate", "P", false_alarm_rate_,
        "With a baseline, the chance that good data yields an anomaly (default: 0.05)");
    arguments.option("--surrogates", "N", options_.surrogates,
                     "The random series behind a motif's p-value (default: 19)");
    arguments.flag("--full", full_,
                   "Compare all windows at full resolution, however long it takes");
    arguments.flag("--json", json_, "Write JSON instead of tables");
    arguments.flag("--csv", csv_, "Write the anomalies as CSV instead of tables");
    arguments.option("--report", "OUT.html", report_path_, "Also write a page with charts");
    input_.declare(arguments);
    input_.declare_id_column(arguments);
    compute_.declare(arguments);
  }

  void run() override {
    check_combination();
    const ReadOptions reading = input_.options();
    window_.store(options_.window, options_.window_duration);
    options_.false_alarm_rate = false_alarm_rate_.value_or(options_.false_alarm_rate);
    options_.by_id = reading.id_column.has_value();
    if (full_) options_.time_budget.reset();
    const Execution execution = compute_.execution();
    std::optional<Output> report;
    if (report_path_) report.emplace(*report_path_);

    const Table table = read_table(path_, reading);
    std::optional<Table> baseline;
    if (baseline_path_) baseline = read_table(*baseline_path_, reading);
    const ScanResult result =
        baseline ? scan(table, *baseline, options_, execution) : scan(table, options_, execution);

    const Findings findings{result, table, baseline ? *baseline : table};
    if (report) {
      report->write(as_html(findings, path_ == "-"
                                          ? "Standard input"
                                          : std::filesystem::path(path_).filename().string()));
      report->commit();
    }
    print(json_ ? as_json(findings) : csv_ ? as_csv(findings) : as_text(findings));
    if (json_) return;
    for (const std::string& note : result.notes) print_message("note", note);
  }

 private:
  void check_combination() const {
    if (json_ && csv_) throw InvalidArgument("both --json and --csv are set; use one");
    if (false_alarm_rate_ && !baseline_path_) {
      throw InvalidArgument("--false-alarm-rate needs good data to calibrate on; add --baseline");
    }
    if (path_ == "-" && baseline_path_ == "-") {
      throw InvalidArgument(
          "FILE and --baseline are both standard input; give a file for one of them");
    }
    if (!report_path_) return;
    if (report_path_ == "-") throw InvalidArgument("--report is standard output; use a file name");
    refuse_to_overwrite(path_, *report_path_);
    if (baseline_path_) refuse_to_overwrite(*baseline_path_, *report_path_);
  }

  std::string path_;
  std::optional<std::string> baseline_path_;
  std::optional<std::string> report_path_;
  std::optional<double> false_alarm_rate_;
  ScanOptions options_;
  bool full_ = false;
  bool json_ = false;
  bool csv_ = false;
  WindowOption window_;
  InputOptions input_{/*read_times=*/true};
  ComputeOptions compute_;
};

const Registration scan_command("scan", "Find what is unusual and what repeats in a file",
                                std::make_unique<ScanCommand>());

}  // namespace
}  // namespace kalta::cli
