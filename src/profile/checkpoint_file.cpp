#include "profile/checkpoint_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <span>
#include <system_error>

#include "kalta/error.hpp"

namespace kalta::profile {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

struct Header {
  std::array<char, 8> magic{'K', 'A', 'L', 'T', 'A', 'C', 'K', 'P'};
  std::uint64_t version = 1;
  Fingerprint job{};
  std::uint64_t tiles = 0;
  std::uint64_t neighbours = 0;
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
          std::as_bytes(std::span(content.neighbours))};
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

/// Returns false, with errno set, if that fails.
bool write_to_disk(const fs::path& path, const CheckpointFile& content) {
  const Header header{
      .job = content.job, .tiles = content.tiles.size(), .neighbours = content.neighbours.size()};
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wbxe"),
                                                             &std::fclose);
  if (!file) return false;
  for (const auto part : parts_of(header, content)) {
    if (!part.empty() && std::fwrite(part.data(), part.size(), 1, file.get()) != 1) return false;
  }
  const Fingerprint sum = checksum(header, content);
  return std::fwrite(&sum, sizeof(sum), 1, file.get()) == 1 && std::fflush(file.get()) == 0 &&
         fsync(fileno(file.get())) == 0;
}

}  // namespace

Fingerprint fingerprint(const Request& request) {
  Hash hash;
  const Zone excluded = request.excluded();
  for (const std::int64_t word :
       {request.window, std::int64_t{request.options.normalize},
        std::int64_t{request.options.skip_constant}, request.options.k, excluded.from, excluded.to,
        std::int64_t{request.has_two_directions()}, std::ssize(request.series)}) {
    hash.add(word);
  }
  // In the order of DType.
  constexpr std::array<std::size_t, 10> sample_bytes{8, 4, 1, 2, 4, 8, 1, 2, 4, 8};
  for (const SeriesView& series : request.series) {
    hash.add(static_cast<std::int64_t>(series.dtype()));
    hash.add(series.size());
    const std::size_t bytes = sample_bytes.at(static_cast<std::size_t>(series.dtype()));
    const auto* first = static_cast<const std::byte*>(series.data());
    for (std::int64_t i = 0; i < series.size(); ++i) {
      hash.add({first + i * series.byte_stride(), bytes});
    }
  }
  return hash.digest();
}

void refuse_checkpoint(const fs::path& path, std::string_view fault) {
  throw InvalidArgument(fmt::format(
      "matrix_profile: the checkpoint {} {}; name another file, or delete this one to start again",
      path.string(), fault));
}

std::optional<CheckpointFile> read_checkpoint(const fs::path& path, Fingerprint job) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  if (error) refuse_checkpoint(path, "cannot be read: " + error.message());
  std::ifstream in(path, std::ios::binary);
  if (!in) refuse_checkpoint(path, "cannot be read: " + std::generic_category().message(errno));

  Header header{.magic = {}};
  const bool has_header = read(in, &header);
  if (header.magic != Header().magic) refuse_checkpoint(path, "is not a Kalta checkpoint");
  if (has_header && header.version != Header().version) {
    refuse_checkpoint(path, fmt::format("has format version {}, so it is damaged or needs a later "
                                        "Kalta than this one, which reads version {}",
                                        header.version, Header().version));
  }
  if (!has_header || header.tiles > size || header.neighbours > size ||
      size != sizeof(Header) + header.tiles * sizeof(CheckpointFile::StoredTile) +
                  header.neighbours * sizeof(std::int64_t) + sizeof(Fingerprint)) {
    refuse_checkpoint(path, "is damaged: its length is wrong");
  }
  if (header.job != job) {
    refuse_checkpoint(path, "belongs to another job, with other values, window or options");
  }

  CheckpointFile content{job, std::vector<CheckpointFile::StoredTile>(header.tiles),
                         std::vector<std::int64_t>(header.neighbours)};
  Fingerprint sum{};
  if (!read(in, content.tiles.data(), header.tiles) ||
      !read(in, content.neighbours.data(), header.neighbours) || !read(in, &sum) ||
      sum != checksum(header, content)) {
    refuse_checkpoint(path, "is damaged: its checksum is wrong");
  }
  return content;
}

void write_checkpoint(const fs::path& path, const CheckpointFile& content) {
  // One name for every draft, so that those of killed jobs do not pile up.
  const fs::path destination = fs::weakly_canonical(path);
  const fs::path draft = destination.string() + ".kalta-draft";
  unlink(draft.c_str());
  if (write_to_disk(draft, content) && std::rename(draft.c_str(), destination.c_str()) == 0) return;
  const int reason = errno;
  unlink(draft.c_str());
  throw std::system_error(reason, std::generic_category());
}

}  // namespace kalta::profile
