#pragma once

#include <memory>
#include <optional>
#include <string>

#include "table/sources/bytes.hpp"

struct archive;

namespace kalta::tables {

/// Unpacks gzip with zlib, since libarchive does not check its checksum. `packed` must outlive the
/// result.
Bytes gunzip(Bytes& packed);

/// Reads an archive, or a compressed stream as an archive of one, with libarchive. What it is made
/// from must outlive it.
class Archive {
 public:
  /// tar, or a stream in zstd, xz or bzip2.
  explicit Archive(Bytes& packed);
  /// zip, whose list of members is at its end.
  explicit Archive(const std::string& zip);

  struct Member {
    /// Empty in a compressed stream.
    std::string name;
    /// Valid until the next member.
    Bytes bytes;
  };

  /// The next regular file, if there is one.
  std::optional<Member> next();

 private:
  struct Feed;

  std::shared_ptr<Feed> feed_;
  std::shared_ptr<::archive> archive_;
};

}  // namespace kalta::tables
