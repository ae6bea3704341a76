#include "join/checkpoint_file.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cerrno>
#include <fstream>
#include <span>
#include <system_error>

#include "core/samples.hpp"
#include "kalta/error.hpp"
#include "runtime/files.hpp"
#include "runtime/stop.hpp"

namespace kalta::join {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

struct Header {
  std::array<char, 8> magic{'K', 'A', 'L', 'T', 'A', 'C', 'K', 'P'};
  std::uint64_t version = 1;
  Fingerprint job{};
  std::uint64_t tiles = 0;
  std::uint64_t words = 0;
};

class Hash {
 public:
  Hash() { XXH3_128bits_reset(&state_); }

  void add(std::span<const std::byte> bytes) {
    XXH3_128bits_update(&state_, bytes.data(), bytes.size());
  }
  void add(std::int64_t word) { add(std::as_bytes(std::span(&word, 1))); }

  [[nodiscard]] Fingerprint digest() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(&state_);
    return {hash.low64, hash.high64};
  }

 private:
  XXH3_state_t state_{};
};

std::array<std::span<const std::byte>, 3> parts_of(const Header& header,
                                                   const CheckpointFile& content) {
  return {std::as_bytes(std::span(&header, 1)), std::as_bytes(std::span(content.tiles)),
          std::as_bytes(std::span(content.words))};
}

Fingerprint checksum(const Header& header, const CheckpointFile& content) {
  Hash hash;
  for (const auto part : parts_of(header, content)) hash.add(part);
  return hash.digest();
}

template <class T>
bool read(std::istream& in, T* first, std::size_t count = 1) {
  return in.read(reinterpret_cast<char*>(first), static_cast<std::streamsize>(count * sizeof(T)))
      .good();
}

}  // namespace

Fingerprint fingerprint(const Request& request, std::span<const std::int64_t> identity) {
  Hash hash;
  const Zone excluded = request.excluded();
  for (const std::int64_t word :
       {request.window, std::int64_t{request.options.normalize},
        std::int64_t{request.options.skip_constant}, request.options.k, excluded.from, excluded.to,
        std::int64_t{request.has_two_directions()}, std::ssize(request.series)}) {
    hash.add(word);
  }
  for (const SeriesView& series : request.series) {
    hash.add(static_cast<std::int64_t>(series.dtype()));
    hash.add(series.size());
    const std::size_t bytes = detail::bytes_of(series.dtype());
    const auto* first = static_cast<const std::byte*>(series.data());
    for (std::int64_t i = 0; i < series.size(); ++i) {
      if (i % (1 << 20) == 0) runtime::poll();
      hash.add({first + i * series.byte_stride(), bytes});
    }
  }
  for (const std::int64_t word : identity) hash.add(word);
  return hash.digest();
}

void CheckpointPath::refuse(std::string_view fault) const {
  throw InvalidArgument(
      fmt::format("{}: the checkpoint {} {}; name another file, or delete this one to start again",
                  operation, file.string(), fault));
}

std::optional<CheckpointFile> read_checkpoint(const CheckpointPath& path, Fingerprint job) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(path.file, error);
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  if (error) path.refuse("cannot be read: " + error.message());
  std::ifstream in(path.file, std::ios::binary);
  if (!in) path.refuse("cannot be read: " + std::generic_category().message(errno));

  Header header{.magic = {}};
  const bool has_header = read(in, &header);
  if (header.magic != Header().magic) path.refuse("is not a Kalta checkpoint");
  if (has_header && header.version != Header().version) {
    path.refuse(
        fmt::format("has format version {}, so it is damaged or needs a later "
                    "Kalta than this one, which reads version {}",
                    header.version, Header().version));
  }
  if (!has_header || header.tiles > size || header.words > size ||
      size != sizeof(Header) + header.tiles * sizeof(CheckpointFile::StoredTile) +
                  header.words * sizeof(std::int64_t) + sizeof(Fingerprint)) {
    path.refuse("is damaged: its length is wrong");
  }
  if (header.job != job) {
    path.refuse("belongs to another job, with other values, window or options");
  }

  CheckpointFile content{job, std::vector<CheckpointFile::StoredTile>(header.tiles),
                         std::vector<std::int64_t>(header.words)};
  Fingerprint sum{};
  if (!read(in, content.tiles.data(), header.tiles) ||
      !read(in, content.words.data(), header.words) || !read(in, &sum) ||
      sum != checksum(header, content)) {
    path.refuse("is damaged: its checksum is wrong");
  }
  return content;
}

void write_checkpoint(const fs::path& path, const CheckpointFile& content) {
  const Header header{
      .job = content.job, .tiles = content.tiles.size(), .words = content.words.size()};
  const Fingerprint sum = checksum(header, content);
  const auto [head, tiles, words] = parts_of(header, content);
  runtime::replace_file(
      path,
      std::array<std::span<const std::byte>, 4>{head, tiles, words, std::as_bytes(std::span(sum))},
      runtime::Writers::one);
}

}  // namespace kalta::join
