// The input is tried as the file itself, and as edits to a checkpoint that is then given a right
// checksum, so that mutations reach the checks behind it.

#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

#include "join/checkpoint_file.hpp"
#include "kalta/error.hpp"

namespace {

using kalta::join::CheckpointFile;
using kalta::join::Request;

constexpr std::int64_t window = 8;
constexpr std::int64_t windows = 150;
constexpr std::int64_t k = 2;

/// It has a gap and a constant stretch.
std::vector<double> make_series() {
  std::vector<double> values(windows + window - 1, 1.0);
  for (int i = 20; i < std::ssize(values); ++i) values[i] = std::sin(0.1 * i * i);
  values[70] = NAN;
  return values;
}

CheckpointFile edited(const Request& request, std::string_view edits) {
  const CheckpointFile::StoredTile whole{0, windows, 0, windows, 1};
  CheckpointFile file{kalta::join::fingerprint(request), {whole, whole}, {}};
  file.words.assign((request.has_two_directions() ? 2 : 1) * windows * 2 * k, -1);
  struct {
    std::uint16_t place;
    std::int8_t shift;
    std::int8_t value;
  } edit{};
  for (; edits.size() >= sizeof(edit); edits.remove_prefix(sizeof(edit))) {
    std::memcpy(&edit, edits.data(), sizeof(edit));
    std::int64_t& word = edit.place < 10 ? file.tiles[edit.place / 5][edit.place % 5]
                                         : file.words[edit.place % file.words.size()];
    word = std::int64_t{edit.value} << (edit.shift & 63);
  }
  return file;
}

void resume(const Request& request) {
  try {
    const kalta::MatrixProfile profile = kalta::matrix_profile(
        request.series[0], window, request.options, {.device = kalta::Device("cpu"), .threads = 1});
    for (std::size_t i = 0; i < profile.index.size(); ++i) {
      const std::int64_t index = profile.index[i];
      if (index < -1 || index >= windows || std::isfinite(profile.distance[i]) != (index >= 0)) {
        std::abort();
      }
    }
  } catch (const kalta::InvalidArgument&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const std::vector<double> series = make_series();
  const auto path =
      std::filesystem::temp_directory_path() / ("kalta-fuzz-" + std::to_string(getpid()));
  Request request{.series = {series}, .window = window};
  request.options.k = k;
  request.options.normalize = (size & 1) == 0;
  request.options.left_right = (size & 2) != 0;
  request.options.checkpoint = path;

  std::ofstream(path, std::ios::binary).write(data, static_cast<std::streamsize>(size));
  resume(request);
  kalta::join::write_checkpoint(path, edited(request, {data, size}));
  resume(request);
  std::filesystem::remove(path);
  return 0;
}
