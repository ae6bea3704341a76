#include "table/sources/bytes.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "kalta/error.hpp"
#include "runtime/memory.hpp"

namespace kalta::tables {

void check_size(double size) {
  if (size > largest_source) throw InvalidArgument("the data is over the limit of 8 GiB; split it");
}

Bytes::Bytes(Reader reader, std::optional<std::size_t> size)
    : reader_(std::move(reader)), size_(size) {
  check_size(size.value_or(0));
}

Bytes Bytes::of_file(const std::filesystem::path& path) {
  std::FILE* opened = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (opened == nullptr) throw InvalidArgument(std::strerror(errno));
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* each) {
    if (each != stdin) std::fclose(each);
  });
  std::error_code unknown;
  const std::size_t size = std::filesystem::file_size(path, unknown);
  const bool is_regular = opened != stdin && !unknown;
  Bytes bytes(
      [file](char* place, std::size_t room) {
        const std::size_t count = std::fread(place, 1, room, file.get());
        if (std::ferror(file.get()) != 0) throw InvalidArgument(std::strerror(errno));
        return count;
      },
      is_regular ? std::optional(size) : std::nullopt);
  if (is_regular) bytes.path_ = path;
  return bytes;
}

Bytes Bytes::of_text(std::string content) {
  const std::size_t size = content.size();
  return {[text = std::make_shared<const std::string>(std::move(content)), done = std::size_t{0}](
              char* place, std::size_t room) mutable {
            const std::size_t count = text->copy(place, room, done);
            done += count;
            return count;
          },
          size};
}

std::size_t Bytes::fetch(std::string& text, std::size_t count) {
  if (has_ended_) return 0;
  // A small file need not pay for the room of a large piece.
  if (size_ && *size_ >= fetched_ && *size_ - fetched_ + 1 < count) {
    const std::size_t expected = *size_ - fetched_ + 1;
    const std::size_t first = fetch(text, expected);
    return first + fetch(text, count - first);
  }
  const std::size_t start = text.size();
  text.resize(start + count);
  std::size_t done = 0;
  while (done < count && !has_ended_) {
    const std::size_t more = reader_(text.data() + start + done, count - done);
    done += more;
    has_ended_ = more == 0;
  }
  text.resize(start + done);
  check_size(fetched_ += done);
  return done;
}

std::string_view Bytes::peek(std::size_t count) {
  if (ahead_.size() < count) fetch(ahead_, count - ahead_.size());
  return std::string_view(ahead_).substr(0, count);
}

std::size_t Bytes::read(std::string& text, std::size_t count) {
  const std::size_t waiting = std::min(count, ahead_.size());
  text.append(ahead_, 0, waiting);
  ahead_.erase(0, waiting);
  return waiting + fetch(text, count - waiting);
}

std::string Bytes::read_all(double copies) {
  constexpr std::size_t piece = std::size_t{1} << 20;
  std::string text;
  const auto make_room = [&](std::size_t size) {
    runtime::require_host_memory("reading", copies * size, "split the file");
    text.reserve(size + piece);
  };
  if (size_) make_room(*size_);
  do {
    if (text.size() + piece > text.capacity() && !has_ended_) make_room(2 * text.size());
  } while (read(text, piece) > 0);
  return text;
}

}  // namespace kalta::tables
