#include "watch/receivers.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "output.hpp"
#include "scan/formats.hpp"
#include "services/prometheus.hpp"

namespace kalta::cli {
namespace {

// A waiting message starts with what it is. An alert's goes on with its id and its fields.
constexpr char for_webhook = 'w';
constexpr char opens_alert = 'o';
constexpr char ends_alert = 'e';

std::string alert_of(const WatchEvent& event) {
  constexpr std::size_t most_named = 10;
  std::string details;
  for (std::size_t i = 0; i < std::min(event.contributors.size(), most_named); ++i) {
    const WatchContributor& each = event.contributors[i];
    details += std::isnan(each.observed) ? each.channel + ": no readings\n"
                                         : fmt::format("{}: {:.6g}, expected {:.6g}\n",
                                                       each.channel, each.observed, each.expected);
  }
  const std::string summary = fmt::format("{} in {} from {}", to_string(event.kind), event.channel,
                                          event.time.value_or(fmt::format("row {}", event.start)));
  return fmt::format(
      R"({}{} "labels":{{"alertname":"KaltaEvent","id":"{}","kind":"{}","channel":{}}},)"
      R"("annotations":{{"summary":{},"description":{},"score":"{:.3g}"}})",
      event.ongoing ? opens_alert : ends_alert, event.id, event.id, to_string(event.kind),
      as_json_string(event.channel), as_json_string(summary), as_json_string(details), event.score);
}

/// An alert's times are those at which it is delivered, so that one that was held up still pages.
class AlertSender {
 public:
  AlertSender(HttpService service, double shortest_seconds)
      : service_(std::move(service)), shortest_(std::llround(1000 * shortest_seconds)) {}

  HttpService::Reply operator()(const std::string& message) {
    const std::size_t space = message.find(' ');
    const std::string id = message.substr(1, space - 1);
    const std::int64_t now = Prometheus::now();
    const auto known = opened_.find(id);
    const bool is_end = message.front() == ends_alert;
    const std::int64_t start = known != opened_.end() ? known->second
                               : is_end               ? now - shortest_
                                                      : now;
    const Timeline times{{start * 1'000'000, std::max(now, start + shortest_) * 1'000'000}, {0, 0}};
    const std::string end = is_end ? fmt::format(R"(,"endsAt":"{}")", format_time(times, 1)) : "";
    HttpService::Reply reply = service_.post_json(
        "/api/v2/alerts", fmt::format(R"([{{{},"startsAt":"{}"{}}}])", message.substr(space + 1),
                                      format_time(times, 0), end));
    if (reply.is_success() && is_end) opened_.erase(id);
    if (reply.is_success() && !is_end) opened_.emplace(id, now);
    return reply;
  }

 private:
  HttpService service_;
  std::int64_t shortest_;
  std::map<std::string, std::int64_t> opened_;
};

}  // namespace

void ReceiverOptions::declare(Arguments& arguments) {
  arguments.flag("--resolved", resolved, "Also write a line when an event ends");
  arguments.option("--webhook", "URL", webhook, "Post each line here, as JSON");
  arguments.option("--alertmanager", "URL", alertmanager,
                   "Open and resolve alerts in this Alertmanager");
  arguments.option("--alert-seconds", "S", alert_seconds,
                   "The least time for which an alert stays open there (default: 35)");
}

Receivers::Receivers(const ReceiverOptions& options) : resolved_(options.resolved) {
  if (!(options.alert_seconds >= 0 && options.alert_seconds <= 86'400))
    throw InvalidArgument("--alert-seconds is out of range; use 0 to 86400");
  if (options.webhook) {
    const HttpService service("webhook", *options.webhook);
    webhook_ = std::make_unique<Outbox>(service.name(), [service](const std::string& message) {
      return service.post_json("", message.substr(1));
    });
  }
  if (options.alertmanager) {
    const HttpService service("alertmanager", *options.alertmanager);
    alertmanager_ =
        std::make_unique<Outbox>(service.name(), AlertSender(service, options.alert_seconds));
  }
}

void Receivers::print(const WatchEvent& event) const {
  if (event.ongoing || resolved_) cli::print(as_json(event));
}

void Receivers::send(const WatchEvent& event) {
  if (webhook_ && (event.ongoing || resolved_)) webhook_->add(for_webhook + as_json(event));
  if (alertmanager_) alertmanager_->add(alert_of(event));
}

void Receivers::renew(const Watch& watch) {
  if (!alertmanager_ || alertmanager_->size() > 0 ||
      (renewed_ && Clock::now() - *renewed_ < std::chrono::seconds(30)))
    return;
  for (const WatchEvent& event : watch.open_events()) alertmanager_->add(alert_of(event));
  renewed_ = Clock::now();
}

std::vector<std::string> Receivers::waiting() const {
  std::vector<std::string> all = webhook_ ? webhook_->waiting() : std::vector<std::string>();
  if (alertmanager_) std::ranges::move(alertmanager_->waiting(), std::back_inserter(all));
  return all;
}

void Receivers::restore(const std::vector<std::string>& waiting) {
  std::size_t dropped = 0;
  for (const std::string& message : waiting) {
    const std::unique_ptr<Outbox>& outbox =
        message.starts_with(for_webhook) ? webhook_ : alertmanager_;
    if (outbox) outbox->add(message);
    dropped += outbox ? 0 : 1;
  }
  if (dropped > 0)
    print_message(
        "warning",
        fmt::format("{} messages waited for a receiver that is no longer given, and were dropped",
                    dropped));
}

std::uint64_t Receivers::done() const {
  return (webhook_ ? webhook_->done() : 0) + (alertmanager_ ? alertmanager_->done() : 0);
}

std::size_t Receivers::drain() {
  std::size_t left = 0;
  for (Outbox* outbox : {webhook_.get(), alertmanager_.get()}) {
    if (outbox == nullptr) continue;
    outbox->drain(std::chrono::seconds(8));
    left += outbox->size();
  }
  return left;
}

}  // namespace kalta::cli
