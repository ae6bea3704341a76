#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kalta/table.hpp"
#include "kalta/watch.hpp"
#include "services/prometheus.hpp"

namespace kalta::cli {

/// Where a watch's rows come from.
class Source {
 public:
  struct Poll {
    std::optional<Table> rows;
    /// Whether it has given all that there is for now, and has waited a moment for more.
    bool is_idle = false;
    bool has_ended = false;
    /// Whether the rows are a past that is read only to learn from.
    bool is_history = false;
  };

  virtual ~Source() = default;

  virtual Poll poll() = 0;
  /// Where it is, for resume().
  [[nodiscard]] virtual std::vector<std::string> position() const = 0;
  /// Call it before the first poll, with the watch that was saved at that position.
  virtual void resume(const std::vector<std::string>& position, Watch& watch) = 0;
};

/// "-" is standard input. With `follow`, the end of a regular file is waited at, as by `tail -F`.
std::unique_ptr<Source> follow_text(const std::string& path, bool follow,
                                    const ReadOptions& options);

/// It starts at --from, or so many steps back.
std::unique_ptr<Source> follow_prometheus(const PrometheusOptions& server, bool follow,
                                          const ReadOptions& options, std::int64_t steps);

}  // namespace kalta::cli
