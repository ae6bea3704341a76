#include <fmt/core.h>
#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "kalta/error.hpp"
#include "runtime/memory.hpp"
#include "table/sources/sources.hpp"

namespace kalta::tables {
namespace {

/// What libsndfile reads in place of a file.
struct SoundBytes {
  std::string content;
  sf_count_t position = 0;

  static SoundBytes& of(void* self) { return *static_cast<SoundBytes*>(self); }
  static sf_count_t length(void* self) { return std::ssize(of(self).content); }
  static sf_count_t tell(void* self) { return of(self).position; }
  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? tell(self) : length(self);
    return of(self).position = base + std::clamp(offset, -base, length(self) - base);
  }
  static sf_count_t read(void* place, sf_count_t count, void* self) {
    const auto done = static_cast<sf_count_t>(
        of(self).content.copy(static_cast<char*>(place), count, tell(self)));
    of(self).position += done;
    return done;
  }
};

template <class T, class Read>
RawTable read_channels(SNDFILE* sound, const SF_INFO& info, Read read) {
  runtime::require_host_memory("reading", (8.0 + sizeof(T) * info.channels) * info.frames,
                               "split the file");
  const auto samples = std::make_shared<std::vector<T>>(info.frames * info.channels);
  RawTable table{.rows = read(sound, samples->data(), info.frames)};
  if (table.rows == 0) throw InvalidArgument("the recording holds no samples");
  for (int i = 0; i < info.channels; ++i) {
    table.columns.push_back(
        {.values = SeriesView(samples->data() + i, table.rows, info.channels), .storage = samples});
  }
  return table;
}

}  // namespace

RawTable read_wav(Bytes& bytes, const ReadJob& /*job*/) {
  SoundBytes content{bytes.read_all(3)};
  SF_VIRTUAL_IO access{SoundBytes::length, SoundBytes::seek, SoundBytes::read, nullptr,
                       SoundBytes::tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound(
      sf_open_virtual(&access, SFM_READ, &info, &content), sf_close);
  if (!sound) {
    throw InvalidArgument(fmt::format("the WAV file cannot be read ({}); save it again as PCM",
                                      sf_strerror(nullptr)));
  }
  const int encoding = info.format & SF_FORMAT_SUBMASK;
  RawTable table = encoding == SF_FORMAT_PCM_32 || encoding == SF_FORMAT_DOUBLE
                       ? read_channels<double>(sound.get(), info, sf_readf_double)
                       : read_channels<float>(sound.get(), info, sf_readf_float);

  Timeline times{.nanoseconds = std::vector<std::int64_t>(table.rows), .has_dates = false};
  for (std::int64_t row = 0; row < table.rows; ++row)
    times.nanoseconds[row] = std::llround(1e9 * row / info.samplerate);
  table.columns.push_back({.name = "time", .times = TimeColumn(std::move(times))});
  return table;
}

}  // namespace kalta::tables
