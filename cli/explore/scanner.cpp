#include "explore/scanner.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include "kalta/selection.hpp"
#include "scan/formats.hpp"
#include "window_option.hpp"

namespace kalta::cli {
namespace {

constexpr std::int64_t most_listed = 50;

std::string settings_json(const Scanner::Settings& settings) {
  std::string json = fmt::format(R"({{"false_alarm_rate":{})", settings.false_alarm_rate);
  if (!settings.window.empty()) json += R"(,"window":)" + as_json_string(settings.window);
  if (!settings.normal.empty()) json += R"(,"normal":)" + as_json_string(settings.normal);
  return json + fmt::format(R"(,"top":{}}})", most_listed);
}

}  // namespace

Scanner::Scanner(const Table& table, const Report& report, const ReadOptions& reading,
                 Execution execution)
    : table_(table),
      report_(report),
      by_id_(!reading.id_column.empty()),
      date_order_(reading.date_order),
      execution_(std::move(execution)) {
  execution_.on_progress = [this](const Progress& progress) { progress_ = progress.fraction; };
}

void Scanner::start(const Settings& settings) {
  ScanOptions options{
      .top = most_listed, .false_alarm_rate = settings.false_alarm_rate, .by_id = by_id_};
  if (!settings.window.empty())
    WindowOption::parse(settings.window, options.window, options.window_duration);
  std::vector<std::int64_t> normal_rows;
  if (!settings.normal.empty())
    normal_rows = rows_in_range(table_, settings.normal, "--normal", date_order_);

  const std::lock_guard lock(thread_mutex_);
  thread_ = {};
  progress_ = 0;
  set_state("running", "");
  thread_ = std::jthread(
      [this, settings, options, rows = std::move(normal_rows)](const std::stop_token& stop) {
        // What the user is waiting for goes first. On Linux this is a priority of the thread alone.
        setpriority(PRIO_PROCESS, 0, 10);
        try {
          run(stop, settings, options, rows);
          set_state("done", "");
        } catch (const Cancelled&) {
          // It was cancelled, or another has taken its place.
        } catch (const std::exception& error) {
          set_state("failed", error.what());
        }
      });
}

void Scanner::cancel() {
  const std::lock_guard lock(thread_mutex_);
  thread_ = {};
  const std::lock_guard outcome_lock(outcome_mutex_);
  if (state_ == "running")
    std::tie(state_, message_) = std::pair("cancelled", "the scan was cancelled");
}

void Scanner::run(const std::stop_token& stop, const Settings& settings, const ScanOptions& options,
                  const std::vector<std::int64_t>& normal_rows) {
  Execution execution = execution_;
  execution.stop = stop;
  std::string normal = "null";
  std::string found;
  if (normal_rows.empty()) {
    found = report_.findings(scan(table_, options, execution), nullptr);
  } else {
    const Table baseline = take_rows(table_, normal_rows);
    found = report_.findings(scan(table_, baseline, options, execution), &baseline);
    const auto [from, to] = report_.span_of(normal_rows);
    normal = fmt::format("[{},{}]", from, to);
  }
  const std::lock_guard lock(outcome_mutex_);
  findings_ = fmt::format(R"({{"serial":{},"settings":{},"normal":{},"findings":{}}})", ++finished_,
                          settings_json(settings), normal, found);
}

void Scanner::set_state(std::string state, std::string message) {
  const std::lock_guard lock(outcome_mutex_);
  state_ = std::move(state);
  message_ = std::move(message);
}

std::string Scanner::status() const {
  const std::lock_guard lock(outcome_mutex_);
  return fmt::format(R"({{"state":"{}","progress":{},"message":{},"finished":{}}})", state_,
                     progress_.load(), as_json_string(message_), finished_);
}

std::string Scanner::findings() const {
  const std::lock_guard lock(outcome_mutex_);
  return findings_;
}

}  // namespace kalta::cli
