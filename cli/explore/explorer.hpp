#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "explore/scanner.hpp"
#include "explore/server.hpp"
#include "search/haystack.hpp"

namespace kalta::cli {

/// Answers what the page asks about one table, which must outlive it.
class Explorer {
 public:
  Explorer(const Table& table, const ReadOptions& reading, const Report::Invocation& invocation,
           const Execution& execution);

  /// Starts the first scan, and serves until the process ends.
  void serve(LocalServer& server);

 private:
  using Request = LocalServer::Request;

  [[nodiscard]] std::pair<Passage, std::vector<std::int64_t>> selection(
      const Request& request) const;
  std::shared_ptr<const Haystack> haystack_of(const std::vector<std::int64_t>& columns);
  std::string matches(const Request& request);
  std::string pattern(const Request& request);
  void rescan(const Request& request);

  const Table& table_;
  bool has_decimal_comma_;
  Execution execution_;
  Report report_;
  std::string page_;
  Scanner scanner_;

  std::mutex search_mutex_;
  std::shared_ptr<const Haystack> haystack_;
  std::stop_source latest_search_;

  std::mutex labels_mutex_;
  /// The page's own text, kept for a browser that keeps nothing.
  std::string labels_;
};

}  // namespace kalta::cli
