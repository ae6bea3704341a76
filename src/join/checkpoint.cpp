#include "join/checkpoint.hpp"

#include <fmt/core.h>

#include <bit>
#include <system_error>

#include "kalta/error.hpp"

namespace kalta::join {

using kernels::LEAD_WINDOWS;

Checkpoint::Checkpoint(const Request& request, std::span<const std::int64_t> identity)
    : path_{request.operation, request.options.checkpoint} {
  if (!path_.file.empty()) job_ = fingerprint(request, identity);
}

std::optional<CheckpointFile> Checkpoint::resume() const {
  if (path_.file.empty()) return std::nullopt;
  std::optional<CheckpointFile> file = read_checkpoint(path_, job_);
  try {
    if (!file) save([](CheckpointFile&) {});
  } catch (const Error& error) {
    throw InvalidArgument(error.what());
  }
  if (file && file->words.empty()) file.reset();
  return file;
}

void Checkpoint::refuse_as_impossible() const {
  path_.refuse("is damaged: it does not fit the series");
}

void Checkpoint::save(const Snapshot& snapshot) const {
  if (path_.file.empty()) return;
  CheckpointFile file{job_};
  snapshot(file);
  try {
    write_checkpoint(path_.file, file);
  } catch (const std::system_error& error) {
    throw Error(fmt::format(
        "{}: cannot write the checkpoint {}: {}; use a folder that can be written and has room",
        path_.operation, path_.file.string(), error.code().message()));
  }
}

// The time between two doubles, up to half a minute.
void Checkpoint::save_if_due(const Snapshot& snapshot) {
  if (path_.file.empty()) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || Clock::now() < due_) return;
  save(snapshot);
  due_ = Clock::now() + std::min<Clock::duration>(Clock::now() - start_, std::chrono::seconds(30));
}

void Checkpoint::save_after(const std::function<void()>& work, const Snapshot& snapshot) const {
  try {
    work();
  } catch (...) {
    save(snapshot);
    throw;
  }
  save(snapshot);
}

std::vector<std::int64_t> as_words(std::vector<std::int64_t> head,
                                   std::span<const double> numbers) {
  for (const double number : numbers) head.push_back(std::bit_cast<std::int64_t>(number));
  return head;
}

std::vector<double> as_numbers(std::span<const std::int64_t> words) {
  std::vector<double> numbers;
  for (const std::int64_t word : words) numbers.push_back(std::bit_cast<double>(word));
  return numbers;
}

CheckpointFile::StoredTile stored_tile(const Tile& tile) {
  const auto& [rows, columns, is_triangle] = tile;
  return {rows.begin - LEAD_WINDOWS, rows.end - LEAD_WINDOWS, columns.begin - LEAD_WINDOWS,
          columns.end - LEAD_WINDOWS, is_triangle ? 1 : 0};
}

std::optional<Tile> restored_tile(const Join& join, const CheckpointFile::StoredTile& stored) {
  const auto is_range_of = [](const Windows& windows, std::int64_t begin, std::int64_t end) {
    return begin >= 0 && begin % kernels::NOISE_BLOCK == 0 && begin < end &&
           end <= windows.size() - LEAD_WINDOWS;
  };
  const auto [top, bottom, left, right, is_triangle] = stored;
  if (!is_range_of(join.a(), top, bottom) || !is_range_of(join.b(), left, right) ||
      (is_triangle != 0 && (!join.is_self() || top != left || bottom != right))) {
    return std::nullopt;
  }
  return Tile{{top + LEAD_WINDOWS, bottom + LEAD_WINDOWS},
              {left + LEAD_WINDOWS, right + LEAD_WINDOWS},
              is_triangle != 0};
}

}  // namespace kalta::join
