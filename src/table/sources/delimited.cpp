#include <algorithm>
#include <cmath>
#include <memory>

#include "kalta/error.hpp"
#include "runtime/arena.hpp"
#include "runtime/parallel.hpp"
#include "table/delimited/decoder.hpp"
#include "table/delimited/rows.hpp"
#include "table/sources/sources.hpp"

namespace kalta::tables {
namespace {

// With its values, a piece stays in a core's second-level cache.
constexpr std::size_t piece_size = std::size_t{1} << 18;
// So much is kept back from each piece, so that the last one holds any footer.
constexpr std::size_t footer_size = std::size_t{1} << 13;

/// Cuts decoded text into pieces of whole lines. The cuts depend on the text alone.
class Pieces {
 public:
  Pieces(Bytes& bytes, const ReadOptions& options) : bytes_(bytes), decoder_(options.encoding) {}

  /// The first lines: more than a layout is worked out from, however long they are.
  std::string_view head() {
    constexpr std::size_t longest_head = std::size_t{32} << 20;
    std::int64_t lines = 0;
    while (!has_ended_ && text_.size() < longest_head &&
           (text_.size() < 2 * longest_record || lines < 100)) {
      const auto known = std::ssize(text_);
      read_more();
      lines += std::count_if(text_.begin() + known, text_.end(),
                             [](char c) { return c == '\n' || c == '\r'; });
    }
    return std::string_view(text_).substr(0,
                                          has_ended_ ? text_.size() : end_of_lines(text_.size()));
  }

  void skip(std::size_t count) { text_.erase(0, count); }
  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// The last piece is the one after which has_ended().
  std::string next() {
    if (!has_ended_) read_more();
    if (has_ended_ || text_.size() < footer_size)
      return has_ended_ ? std::move(text_) : std::string();
    const std::size_t end = end_of_lines(text_.size() - footer_size);
    std::string piece = std::exchange(text_, text_.substr(end));
    piece.resize(end);
    return piece;
  }

 private:
  void read_more() {
    if (!decoder_.converts()) {
      has_ended_ = bytes_.read(text_, piece_size) < piece_size;
      return;
    }
    std::string raw;
    has_ended_ = bytes_.read(raw, piece_size) < piece_size;
    text_ += decoder_.decode(std::move(raw));
    if (has_ended_) decoder_.finish();
  }

  // The end of the last line that ends before `limit`. One that is too long is left to be refused.
  [[nodiscard]] std::size_t end_of_lines(std::size_t limit) const {
    const std::string_view text = std::string_view(text_).substr(0, limit);
    std::size_t end = text.rfind('\n') + 1;
    if (end == 0 && limit > 2) end = text.rfind('\r', limit - 3) + 1;
    return limit - end > longest_record ? limit : end;
  }

  Bytes& bytes_;
  Decoder decoder_;
  std::string text_;
  bool has_ended_ = false;
};

/// A piece is read before the ones above it are done, as if it were the first. If that fails, or
/// the piece above ends within a quote, it is read again in its turn.
struct Piece {
  std::string text;
  bool is_last = false;
  /// The share of the source that ends with it, if that is known.
  std::optional<double> share;
  std::optional<Rows> rows;
  std::size_t used = 0;

  void read_early(const Layout& layout) {
    try {
      used = rows.emplace(layout).read(text, 0, is_last);
    } catch (const InvalidArgument&) {
      rows.reset();
    }
  }
};

class Gatherer {
 public:
  explicit Gatherer(const Layout& layout) : layout_(layout), all_(layout) {}

  void add(Piece& piece) {
    std::int64_t lines_before = layout_.lines_above + all_.lines();
    if (!piece.rows || !open_quote_.empty()) {
      piece.text.insert(0, open_quote_);
      piece.used = piece.rows.emplace(layout_).read(piece.text, std::exchange(lines_before, 0),
                                                    piece.is_last);
    }
    open_quote_ = piece.text.substr(piece.used);
    // Room that is never written takes no memory, and growing would copy all.
    if (const double rows = all_.size() + piece.rows->size(); rows > room_) {
      room_ = piece.is_last ? rows
              : piece.share ? 1.15 * rows / std::min(*piece.share, 1.0)
                            : 1.5 * rows;
      all_.reserve(room_);
    }
    all_.append(*piece.rows, lines_before);
  }

  RawTable finish() && { return std::move(all_).finish(); }

 private:
  const Layout& layout_;
  Rows all_;
  double room_ = 0;
  std::string open_quote_;
};

RawColumn times_from(const StartAndRate& given, std::int64_t rows) {
  Timeline times{.utc_offsets = std::vector<std::int16_t>(rows)};
  for (std::int64_t row = 0; row < rows; ++row) {
    const double microseconds = 1e6 * (given.start_seconds + row / given.samples_a_second);
    times.nanoseconds.push_back(microseconds < 9e15 ? 1000 * std::llround(microseconds) : no_time);
  }
  return {.name = "time", .times = TimeColumn(std::move(times))};
}

}  // namespace

RawTable read_delimited(Bytes& bytes, const ReadJob& job) {
  Pieces pieces(bytes, job.options);
  const std::string_view head = pieces.head();
  const std::string_view text = without_byte_order_mark(head);
  const Layout layout = find_layout(text, job.options);
  pieces.skip(head.size() - text.size() + layout.offset);

  Gatherer gatherer(layout);
  bool is_done = false;
  const auto next_task = [&]() -> std::optional<runtime::OrderedTask> {
    if (is_done) return std::nullopt;
    if (job.execution.stop.stop_requested()) throw Cancelled("reading was stopped");
    const auto piece = std::make_shared<Piece>(Piece{pieces.next()});
    piece->is_last = is_done = pieces.has_ended();
    if (bytes.size() > 0) piece->share = static_cast<double>(bytes.position()) / *bytes.size();
    return runtime::OrderedTask{[&layout, piece] { piece->read_early(layout); },
                                [&gatherer, piece] { gatherer.add(*piece); }};
  };
  if (pieces.has_ended()) {
    next_task()->commit();
  } else {
    runtime::run_in_arena(job.execution.device, job.execution.threads,
                          [&] { runtime::run_in_order(next_task); });
  }

  RawTable table = std::move(gatherer).finish();
  if (layout.start_and_rate)
    table.columns.push_back(times_from(*layout.start_and_rate, table.rows));
  return table;
}

}  // namespace kalta::tables
