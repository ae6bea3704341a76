#include "watch/archive.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "kalta/error.hpp"

namespace kalta::watching {
namespace {

constexpr std::string_view magic = "KALTA-WATCH\n";
constexpr std::uint32_t format_version = 1;

std::uint64_t checksum_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace

void refuse_damaged_state() {
  throw InvalidArgument("the saved watch is damaged; restore a copy, or start a new watch");
}

Saver::Saver() : saved_(magic) { bytes(&format_version, sizeof(format_version)); }

std::string Saver::finish() && {
  count(checksum_of(saved_));
  return std::move(saved_);
}

Loader::Loader(std::string_view saved) : rest_(saved) {
  if (!saved.starts_with(magic))
    throw InvalidArgument("this is no saved watch; give what a watch has saved");
  rest_.remove_prefix(magic.size());
  std::uint32_t version = 0;
  bytes(&version, sizeof(version));
  std::uint64_t checksum = 0;
  if (rest_.size() < sizeof(checksum)) refuse_damaged_state();
  std::memcpy(&checksum, saved.end() - sizeof(checksum), sizeof(checksum));
  if (version > format_version) {
    throw InvalidArgument(fmt::format(
        "the watch was saved in format {}, and this Kalta reads up to {}; upgrade Kalta", version,
        format_version));
  }
  if (checksum != checksum_of(saved.substr(0, saved.size() - sizeof(checksum))))
    refuse_damaged_state();
}

std::string digest_of(std::string_view text) { return fmt::format("{:016x}", checksum_of(text)); }

}  // namespace kalta::watching
