#include "table/sources/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <zlib.h>

#include <clocale>
#include <new>

#include "kalta/error.hpp"

namespace kalta::tables {
namespace {

constexpr std::size_t packed_block = std::size_t{1} << 13;

[[noreturn]] void refuse_archive(const char* cause) {
  throw InvalidArgument(
      fmt::format("the archive is damaged, cut short or locked ({}); fetch or unpack it again",
                  cause != nullptr ? cause : "no cause is given"));
}

// Unpacking all of an archive that is too large would take minutes, but its start shows the rate.
void check_growth(double unpacked, double packed, std::optional<std::size_t> packed_size) {
  constexpr double enough_to_tell = 32 << 20;
  constexpr double greatest_ratio_of_a_stream = 500;
  if (unpacked < enough_to_tell) return;
  const double ratio = unpacked / std::max(packed, 1.0);
  if (packed_size ? ratio * *packed_size <= largest_source
                  : ratio <= greatest_ratio_of_a_stream || unpacked < 4 * enough_to_tell)
    return;
  throw InvalidArgument(fmt::format(
      "the archive unpacks to {:.0f} times its size, which would pass the limit of 8 GiB; unpack "
      "and split it",
      ratio));
}

class Inflater {
 public:
  explicit Inflater(Bytes& packed) : packed_(packed) {
    constexpr int with_gzip_header = MAX_WBITS + 16;
    if (inflateInit2(&stream_, with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::size_t read(char* place, std::size_t room) {
    stream_.next_out = reinterpret_cast<Bytef*>(place);
    stream_.avail_out = room = std::min<std::size_t>(room, 1 << 20);
    while (stream_.avail_out == room && has_input()) {
      // Files that were appended to hold several streams.
      if (std::exchange(is_between_streams_, false)) inflateReset(&stream_);
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END)
        refuse_archive(stream_.msg != nullptr ? stream_.msg : "it ends too soon");
      is_between_streams_ = status == Z_STREAM_END;
    }
    const std::size_t count = room - stream_.avail_out;
    check_growth(unpacked_ += count, packed_.position(), packed_.size());
    return count;
  }

 private:
  bool has_input() {
    if (stream_.avail_in == 0) {
      block_.clear();
      stream_.avail_in = packed_.read(block_, packed_block);
      stream_.next_in = reinterpret_cast<Bytef*>(block_.data());
    }
    return !is_between_streams_ || (stream_.avail_in > 0 && *stream_.next_in != 0);
  }

  Bytes& packed_;
  z_stream stream_{};
  std::string block_;
  double unpacked_ = 0;
  bool is_between_streams_ = false;
};

/// libarchive converts the names of members to the thread's locale, and drops those that do not
/// fit.
class Utf8Locale {
 public:
  Utf8Locale() : own_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(own_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(before_);
    if (own_ != nullptr) freelocale(own_);
  }

 private:
  locale_t own_;
  locale_t before_;
};

}  // namespace

Bytes gunzip(Bytes& packed) {
  return {[inflater = std::make_shared<Inflater>(packed)](char* place, std::size_t room) {
            return inflater->read(place, room);
          },
          std::nullopt};
}

struct Archive::Feed {
  Bytes* packed = nullptr;
  std::string block;
  double unpacked = 0;
  double declared = 0;

  static la_ssize_t read(::archive* reader, void* self, const void** start) {
    auto& feed = *static_cast<Feed*>(self);
    try {
      feed.block.clear();
      feed.packed->read(feed.block, packed_block);
    } catch (const std::exception& error) {
      archive_set_error(reader, EIO, "%s", error.what());
      return ARCHIVE_FATAL;
    }
    *start = feed.block.data();
    return std::ssize(feed.block);
  }
};

Archive::Archive(Bytes& packed)
    : feed_(std::make_shared<Feed>(Feed{&packed})),
      archive_(archive_read_new(), archive_read_free) {
  ::archive* reader = archive_.get();
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_empty(reader);
  archive_read_support_format_raw(reader);
  archive_read_support_format_tar(reader);
  if (archive_read_open(reader, feed_.get(), nullptr, Feed::read, nullptr) != ARCHIVE_OK)
    refuse_archive(archive_error_string(reader));
}

Archive::Archive(const std::string& zip)
    : feed_(std::make_shared<Feed>()), archive_(archive_read_new(), archive_read_free) {
  archive_read_support_format_zip_seekable(archive_.get());
  if (archive_read_open_memory(archive_.get(), zip.data(), zip.size()) != ARCHIVE_OK)
    refuse_archive("it has no list of members");
}

std::optional<Archive::Member> Archive::next() {
  const Utf8Locale locale;
  ::archive* reader = archive_.get();
  archive_entry* entry = nullptr;
  do {
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status < ARCHIVE_WARN) refuse_archive(archive_error_string(reader));
  } while (archive_entry_filetype(entry) != AE_IFREG);

  std::optional<std::size_t> size;
  if (archive_entry_size_is_set(entry) != 0) size = archive_entry_size(entry);
  check_size(feed_->declared += size.value_or(0));
  const auto read = [reader, feed = feed_.get()](char* place, std::size_t room) {
    const la_ssize_t count = archive_read_data(reader, place, std::min<std::size_t>(room, 1 << 20));
    if (count < 0) refuse_archive(archive_error_string(reader));
    check_size(feed->unpacked += count);
    if (feed->packed != nullptr)
      check_growth(feed->unpacked, archive_filter_bytes(reader, -1), feed->packed->size());
    return static_cast<std::size_t>(count);
  };
  const char* name = archive_entry_pathname(entry);
  const bool is_stream = archive_format(reader) == ARCHIVE_FORMAT_RAW;
  return Member{is_stream ? "" : name != nullptr ? name : "unnamed", Bytes(read, size)};
}

}  // namespace kalta::tables
