#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kalta/error.hpp"
#include "table/sources/archive.hpp"
#include "table/sources/npy_format.hpp"
#include "table/sources/sources.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t most_parts = 100'000;

struct Signature {
  std::string_view bytes;
  std::size_t offset = 0;

  // A header may start with the same letters, but no text holds control characters.
  [[nodiscard]] bool is_in(std::string_view start) const {
    const auto is_control = [](char c) { return (c >= 0 && c < '\t') || (c > '\r' && c < 0x1a); };
    const bool is_text_format =
        bytes.starts_with('<') || bytes.starts_with('%') || bytes.size() > 8;
    return start.substr(std::min(offset, start.size())).starts_with(bytes) &&
           (is_text_format || std::ranges::any_of(start, is_control));
  }
};

struct Format {
  std::string_view name;
  Signature signature;
  /// Null for a format that is only known by name.
  RawTable (*read)(Bytes&, const ReadJob&) = nullptr;
};

constexpr auto formats = std::to_array<Format>({
    {"a NumPy array", {npy_magic}, read_npy},
    {"Parquet", {"PAR1"}, read_parquet},
    {"Arrow", {"ARROW1"}, read_arrow},
    {"Arrow", {"\xff\xff\xff\xff"}, read_arrow},
    {"WAV", {"WAVE", 8}, read_wav},
    {"an old or encrypted Office file, such as .xls", {"\xd0\xcf\x11\xe0"}},
    {"HDF5 or netCDF-4", {"\x89HDF"}},
    {"netCDF", {"CDF"}},
    {"a MATLAB file", {"MATLAB "}},
    {"an SQLite database", {"SQLite format 3"}},
    {"a DuckDB database", {"DUCK", 8}},
    {"TDMS", {"TDSm"}},
    {"MDF", {"MDF     "}},
    {"FITS", {"SIMPLE  ="}},
    {"GRIB", {"GRIB"}},
    {"Avro", {"Obj\x01"}},
    {"ORC", {"ORC"}},
    {"Feather of version 1", {"FEA1"}},
    {"an SPSS file", {"$FL2"}},
    {"a Stata file", {"<stata_dta>"}},
    {"an R data file", {"RDX"}},
    {"an R data file", {"X\n\0\0\0"sv}},
    {"a Python pickle", {"\x80\x02"}},
    {"a Python pickle", {"\x80\x03"}},
    {"a Python pickle", {"\x80\x04"}},
    {"a Python pickle", {"\x80\x05"}},
    {"a 7z archive", {"7z\xbc\xaf"}},
    {"a RAR archive", {"Rar!"}},
    {"an LZ4 archive", {"\x04\x22\x4d\x18"}},
    {"FLAC", {"fLaC"}},
    {"Ogg", {"OggS"}},
    {"MP3", {"ID3"}},
    {"AIFF", {"AIFF", 8}},
    {"PDF", {"%PDF-"}},
    {"a PNG image", {"\x89PNG"}},
    {"a JPEG image", {"\xff\xd8\xff"}},
    {"a GIF image", {"GIF8"}},
    {"XML", {"<?xml"}},
    {"XML", {"<?xml", 3}},
    {"HTML", {"<!DOCTYPE"}},
    {"HTML", {"<!doctype"}},
    {"HTML", {"<html"}},
});

[[noreturn]] void refuse_format(std::string_view name) {
  throw InvalidArgument(
      fmt::format("this is {}, which Kalta does not read; export it as CSV or Parquet", name));
}

RawTable described_as(std::string_view format, RawTable table) {
  table.guesses.insert(table.guesses.begin(), {"format", std::string(format)});
  return table;
}

RawTable read_unpacked(Bytes& bytes, std::string_view start, const ReadJob& job) {
  for (const Format& format : formats) {
    if (!format.signature.is_in(start)) continue;
    if (format.read == nullptr) refuse_format(format.name);
    return described_as(format.name, format.read(bytes, job));
  }
  // Its header is text without a line break.
  if (start.starts_with("0       ") && start.size() > 512 && start.find_first_of("\r\n") > 512)
    refuse_format("EDF");
  if (is_json(start)) return described_as("JSON", read_json(bytes, job));
  return described_as("delimited text", read_delimited(bytes, job));
}

// Systems and tools leave such files among people's own.
bool is_hidden(const std::filesystem::path& relative) {
  return std::ranges::any_of(relative, [](const std::filesystem::path& step) {
    const std::string name = step.string();
    return (name.starts_with('.') && name != "." && name != "..") || name == "__MACOSX" ||
           name == "_SUCCESS";
  });
}

class PartReader {
 public:
  explicit PartReader(const ReadJob& job) : job_(job) {}

  void add(Bytes bytes, const std::string& name, int depth = 0) {
    constexpr int deepest = 4;
    if (depth > deepest) throw InvalidArgument("it holds archives within archives; unpack it");
    const std::string start(bytes.peek(4096));
    if (start.starts_with("\x1f\x8b")) return add(gunzip(bytes), name, depth + 1);
    if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06"))
      return add_zip(bytes.read_all(1.5), name, depth);
    const bool is_bzip2 = start.starts_with("BZh") && start.find("1AY&SY") == 4;
    if (is_bzip2 || start.starts_with("\x28\xb5\x2f\xfd") ||
        start.starts_with("\x50\x2a\x4d\x18") || start.starts_with("\xfd\x37zXZ") ||
        Signature{"ustar", 257}.is_in(start))
      return add_members(Archive(bytes), name, depth);
    parts_.push_back({name, read_unpacked(bytes, start, job_)});
  }

  void add_folder(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> paths;
    try {
      for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file() && !is_hidden(entry.path().lexically_relative(folder)))
          paths.push_back(entry.path());
        check_count(paths.size());
      }
    } catch (const std::filesystem::filesystem_error& error) {
      throw InvalidArgument(fmt::format("{}: {}", error.path1().string(), error.code().message()));
    }
    std::ranges::sort(paths);
    for (const std::filesystem::path& path : paths)
      add_one_of_many(path.string(), [&] { add(Bytes::of_file(path), path.string()); });
  }

  std::vector<Part> finish() && {
    if (parts_.empty()) throw InvalidArgument("it holds no files");
    return std::move(parts_);
  }

 private:
  static void check_count(std::size_t count) {
    if (count > most_parts)
      throw InvalidArgument(
          fmt::format("it holds over {} files; read fewer at a time", most_parts));
  }

  template <class Read>
  void add_one_of_many(const std::string& name, Read read) {
    try {
      read();
    } catch (const InvalidArgument& error) {
      parts_.push_back({.name = name, .failure = error.what()});
    }
    check_count(parts_.size());
  }

  void add_members(Archive archive, const std::string& name, int depth) {
    while (std::optional<Archive::Member> member = archive.next()) {
      if (member->name.empty()) return add(std::move(member->bytes), name, depth + 1);
      if (is_hidden(member->name)) continue;
      const std::string path = name + '/' + member->name;
      add_one_of_many(path, [&] { add(std::move(member->bytes), path, depth + 1); });
    }
  }

  void add_zip(const std::string& zip, const std::string& name, int depth) {
    Archive list(zip);
    while (const std::optional<Archive::Member> member = list.next()) {
      if (member->name == "xl/workbook.xml")
        return parts_.push_back({name, described_as("xlsx", read_xlsx(zip, job_))});
      if (member->name == "xl/workbook.bin") refuse_format("an .xlsb workbook");
      if (member->name == "word/document.xml") refuse_format("a Word document");
      if (member->name == "META-INF/manifest.xml")
        refuse_format("an OpenDocument file, such as .ods");
    }
    add_members(Archive(zip), name, depth);
  }

  const ReadJob& job_;
  std::vector<Part> parts_;
};

}  // namespace

std::vector<Part> read_parts(Bytes bytes, const std::string& name, const ReadJob& job) {
  PartReader reader(job);
  reader.add(std::move(bytes), name);
  return std::move(reader).finish();
}

std::vector<Part> read_parts(const std::filesystem::path& path, const ReadJob& job) {
  const std::string name = path == "-" ? "standard input" : path.string();
  try {
    std::error_code absent;
    if (!std::filesystem::is_directory(path, absent) || path == "-")
      return read_parts(Bytes::of_file(path), name, job);
    PartReader reader(job);
    reader.add_folder(path);
    return std::move(reader).finish();
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace kalta::tables
