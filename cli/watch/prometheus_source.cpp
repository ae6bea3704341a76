#include <fmt/core.h>

#include <algorithm>

#include "output.hpp"
#include "watch/back_off.hpp"
#include "watch/growing_file.hpp"
#include "watch/source.hpp"

namespace kalta::cli {
namespace {

class PrometheusSource : public Source {
 public:
  PrometheusSource(const PrometheusOptions& server, bool follow, const ReadOptions& options,
                   std::int64_t steps)
      : server_(server),
        from_(Prometheus::time_of(options.from)),
        end_(Prometheus::time_of(options.to)),
        steps_(steps) {
    if (!follow && !end_) end_ = Prometheus::now();
  }

  Poll poll() override {
    if (!back_off_.is_due()) return idle();
    try {
      Poll result = read();
      if (back_off_.succeed() > 0) print_message("note", "Prometheus answers again.");
      return result;
    } catch (const Error& error) {
      // A query that has worked is not given up, whatever the server says of it later.
      const bool is_refused = dynamic_cast<const InvalidArgument*>(&error) != nullptr;
      if ((is_refused && !has_worked_) || (end_ && back_off_.failures() >= 4)) throw;
      if (back_off_.fail() == 1)
        print_message("warning", std::string(error.what()) + "; trying again");
      return idle();
    }
  }

  [[nodiscard]] std::vector<std::string> position() const override {
    return {std::to_string(step_), std::to_string(next_)};
  }

  void resume(const std::vector<std::string>& position, Watch& /*watch*/) override {
    step_ = std::stoll(position.at(0));
    next_ = std::stoll(position.at(1));
  }

 private:
  static Poll idle() {
    wait_briefly();
    return {.is_idle = true};
  }

  void start() {
    const std::int64_t end = end_.value_or(Prometheus::now());
    step_ = server_.step_near(end);
    next_ = from_.value_or(std::max<std::int64_t>(end / step_ - steps_, 0) * step_);
    if (!from_ && !end_) history_end_ = end - delay();
    print_message("note", fmt::format("Reading at steps of {}; --step changes that.",
                                      format_duration(std::chrono::milliseconds(step_))));
  }

  // A scrape is stored with the time at which it began, and may take ten seconds.
  [[nodiscard]] std::int64_t delay() const { return std::clamp<std::int64_t>(step_, 1000, 10'000); }

  Poll read() {
    if (step_ == 0) start();
    const bool is_history = next_ <= history_end_;
    const std::int64_t end = is_history ? history_end_ : end_.value_or(Prometheus::now() - delay());
    if (next_ > end) return end_ ? Poll{.has_ended = true} : idle();
    Table table;
    std::vector<double> values;
    const std::int64_t before = next_;
    server_.read_page(next_, end, step_, table, values);
    has_worked_ |= next_ > before;
    has_rows_ |= !values.empty();
    if (next_ > end && !std::exchange(has_rows_, true))
      table.notes.emplace_back("The query has no samples yet.");
    set_values(table, std::move(values));
    return {.rows = std::move(table), .is_history = is_history};
  }

  Prometheus server_;
  std::optional<std::int64_t> from_;
  std::optional<std::int64_t> end_;
  std::int64_t steps_;
  std::int64_t step_ = 0;
  std::int64_t next_ = 0;
  std::int64_t history_end_ = -1;
  bool has_worked_ = false;
  bool has_rows_ = false;
  BackOff back_off_;
};

}  // namespace

std::unique_ptr<Source> follow_prometheus(const PrometheusOptions& server, bool follow,
                                          const ReadOptions& options, std::int64_t steps) {
  return std::make_unique<PrometheusSource>(server, follow, options, steps);
}

}  // namespace kalta::cli
