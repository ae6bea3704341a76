#include <algorithm>

#include "kalta/table_stream.hpp"
#include "output.hpp"
#include "watch/growing_file.hpp"
#include "watch/source.hpp"

namespace kalta::cli {
namespace {

class TextSource : public Source {
 public:
  TextSource(const std::string& path, bool follow, const ReadOptions& options)
      : file_(path, follow), stream_(options) {
    if (options.from || options.to)
      throw InvalidArgument(
          "--from and --to apply to --prometheus; a file is watched from its start");
  }

  Poll poll() override {
    const std::optional<std::string_view> bytes = file_.read();
    if (file_.has_started_again()) {
      print_message("note", "The file was replaced. It is read from its start, and rows count on.");
      stream_.start_again();
      offset_ = 0;
      last_bytes_.clear();
    }
    if (!bytes) return {.is_idle = true};
    offset_ += std::ssize(*bytes);
    last_bytes_ += bytes->substr(bytes->size() - std::min(bytes->size(), bytes_to_recognise));
    last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), bytes_to_recognise));
    try {
      return {.rows = bytes->empty() ? stream_.finish() : stream_.append(*bytes),
              .has_ended = bytes->empty()};
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(file_.name() + ": " + error.what());
    }
  }

  [[nodiscard]] std::vector<std::string> position() const override {
    return {stream_.head(), std::to_string(offset_), last_bytes_};
  }

  void resume(const std::vector<std::string>& position, Watch& watch) override {
    const std::string& head = position.at(0);
    const std::int64_t offset = std::stoll(position.at(1));
    const std::string& last_bytes = position.at(2);
    if (head.empty()) return;
    stream_.resume(head);
    if (offset > 0 &&
        file_.bytes_at(offset - std::ssize(last_bytes), last_bytes.size()) == last_bytes)
      return pass_over(offset, last_bytes);
    print_message("note",
                  "This is not the file that was read before, or is a pipe. Rows count on from the "
                  "first that is newer than those.");
    watch.skip_seen_rows();
  }

 private:
  static constexpr std::size_t bytes_to_recognise = 1024;

  // Reading the last of them again gives the stream the start of an unfinished line.
  void pass_over(std::int64_t offset, const std::string& last_bytes) {
    constexpr std::int64_t piece = 1 << 20;
    for (std::int64_t done = std::max<std::int64_t>(offset / piece - 16, 0) * piece; done < offset;
         done += piece)
      stream_.append(file_.bytes_at(done, std::min(piece, offset - done)));
    file_.seek(offset_ = offset);
    last_bytes_ = last_bytes;
  }

  GrowingFile file_;
  TableStream stream_;
  std::int64_t offset_ = 0;
  std::string last_bytes_;
};

}  // namespace

std::unique_ptr<Source> follow_text(const std::string& path, bool follow,
                                    const ReadOptions& options) {
  return std::make_unique<TextSource>(path, follow, options);
}

}  // namespace kalta::cli
