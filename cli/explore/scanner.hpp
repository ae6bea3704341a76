#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>

#include "kalta/report.hpp"

namespace kalta::cli {

/// Scans a table in the background, one scan at a time. Any thread may call it.
class Scanner {
 public:
  /// As the options of `kalta scan` are written. Empty text leaves one out.
  struct Settings {
    double false_alarm_rate = ScanOptions().false_alarm_rate;
    std::string window;
    std::string normal;
  };

  /// The table and the report must outlive it.
  Scanner(const Table& table, const Report& report, const ReadOptions& reading,
          Execution execution);

  /// Cancels the scan under way. Throws InvalidArgument for settings that cannot be read.
  void start(const Settings& settings);
  void cancel();

  /// These are the JSON of src/report/page/live.js. The findings are those of the last scan that
  /// came to its end.
  [[nodiscard]] std::string status() const;
  [[nodiscard]] std::string findings() const;

 private:
  void run(const std::stop_token& stop, const Settings& settings, const ScanOptions& options,
           const std::vector<std::int64_t>& normal_rows);
  void set_state(std::string state, std::string message);

  const Table& table_;
  const Report& report_;
  bool by_id_;
  std::optional<DateOrder> date_order_;
  Execution execution_;

  mutable std::mutex outcome_mutex_;
  std::string state_ = "running";
  std::string message_;
  std::string findings_ = "null";
  std::int64_t finished_ = 0;
  std::atomic<double> progress_ = 0;

  std::mutex thread_mutex_;
  std::jthread thread_;
};

}  // namespace kalta::cli
