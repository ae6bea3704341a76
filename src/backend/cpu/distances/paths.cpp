#include "backend/cpu/distances/paths.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/array.hpp"
#include "runtime/stop.hpp"

#ifndef KALTA_PATH_TABLE
#define KALTA_PATH_TABLE
namespace kalta::cpu {

/// The cells of a band, each with two bytes of a bit for each lane: whether its path came along the
/// row, and whether it rather came along the column.
struct PathTable {
  std::int64_t rows;
  std::int64_t columns;
  /// In the band, column - row runs from `low` to `high`.
  std::int64_t low;
  std::int64_t high;

  PathTable(std::int64_t row_length, std::int64_t column_length, std::int64_t band)
      : rows(row_length),
        columns(column_length),
        low(std::min<std::int64_t>(columns - rows, 0) - band),
        high(std::max<std::int64_t>(columns - rows, 0) + band) {}

  [[nodiscard]] std::int64_t width() const { return std::min(high - low + 1, columns); }
  [[nodiscard]] std::int64_t begin(std::int64_t i) const {
    return std::max<std::int64_t>(i + low, 0);
  }
  [[nodiscard]] std::int64_t end(std::int64_t i) const { return std::min(i + high + 1, columns); }
  [[nodiscard]] std::int64_t place(std::int64_t i, std::int64_t j) const {
    return 2 * (i * width() + j - begin(i));
  }
};

}  // namespace kalta::cpu
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/distances/paths.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Its sums are those of kernels/distances/dtw.h, so that a path costs what the distance says.
template <class Tag>
void fill_moves(Tag tag, const distances::Comparison& comparison, const PathTable& table,
                const double* row, const double* panel, std::int64_t width, std::uint8_t* moves,
                double* costs) {
  const std::int64_t channels = comparison.channels;
  const bool is_absolute = comparison.is_absolute_dtw();
  const auto add_cost = [&](double value, const double* others, auto sum) {
    const auto gap = hn::Set(tag, value) - hn::LoadU(tag, others);
    return is_absolute ? hn::Abs(gap) + sum : hn::MulAdd(gap, gap, sum);
  };
  const auto infinite = hn::Set(tag, HUGE_VAL);
  std::vector<double> above(table.columns * width, HUGE_VAL);
  for (std::int64_t i = 0; i < table.rows; ++i) {
    if (i % 256 == 255) runtime::poll();
    const std::int64_t begin = table.begin(i);
    auto diagonal = begin > 0 ? hn::LoadU(tag, &above[(begin - 1) * width])
                              : hn::Set(tag, i == 0 ? 0 : HUGE_VAL);
    auto left = infinite;
    std::uint8_t* move = moves + table.place(i, begin);
    for (std::int64_t j = begin, end = table.end(i); j < end; ++j, move += 2) {
      const auto up = hn::LoadU(tag, &above[j * width]);
      const auto earlier = hn::Min(diagonal, up);
      hn::StoreMaskBits(tag, hn::Lt(up, diagonal), move);
      hn::StoreMaskBits(tag, hn::Lt(left, earlier), move + 1);
      const auto least = hn::Min(earlier, left);
      if (channels == 1) {
        left = add_cost(row[i], panel + j * width, least);
      } else {
        auto sum = hn::Zero(tag);
        for (std::int64_t c = 0; c < channels; ++c)
          sum = add_cost(row[i * channels + c], panel + (j * channels + c) * width, sum);
        left = sum + least;
      }
      hn::StoreU(left, tag, &above[j * width]);
      diagonal = up;
    }
  }
  std::copy_n(&above[(table.columns - 1) * width], width, costs);
}

}  // namespace

void fill_path_table(const distances::Comparison& comparison, const PathTable& table,
                     const double* row, const double* panel, std::int64_t width,
                     std::uint8_t* moves, double* costs) {
  if (width == 1)
    return fill_moves(hn::CappedTag<double, 1>(), comparison, table, row, panel, 1, moves, costs);
  fill_moves(hn::CappedTag<double, 8>(), comparison, table, row, panel, width, moves, costs);
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

HWY_EXPORT(fill_path_table);

double path_table_bytes(std::int64_t row_length, std::int64_t column_length, std::int64_t band) {
  return 2.0 * static_cast<double>(row_length) *
         static_cast<double>(PathTable(row_length, column_length, band).width());
}

void trace_paths(const distances::Comparison& comparison, std::span<const double> row,
                 const distances::Layout& panel, std::int64_t lanes, double* costs,
                 const PathVisitor& visit) {
  const PathTable table(std::ssize(row) / comparison.channels, panel.longest, comparison.band);
  // Storing a mask may write 8 bytes.
  runtime::Array<std::uint8_t> moves(2 * table.rows * table.width() + 8);
  HWY_DYNAMIC_DISPATCH(fill_path_table)
  (comparison, table, row.data(), panel.values.get() + panel.width, panel.width, moves.data(),
   costs);
  for (std::int64_t lane = 0; lane < lanes; ++lane) {
    std::int64_t i = table.rows - 1;
    std::int64_t j = table.columns - 1;
    for (visit(lane, i, j); i > 0 || j > 0; visit(lane, i, j)) {
      const std::uint8_t* move = &moves[table.place(i, j)];
      // The edges count too, since costs that have overflowed all tie.
      const bool is_left = i == 0 || (j > 0 && (move[1] >> lane & 1) != 0);
      const bool is_up = !is_left && (j == 0 || (move[0] >> lane & 1) != 0);
      i -= is_left ? 0 : 1;
      j -= is_up ? 0 : 1;
    }
  }
}

}  // namespace kalta::cpu
#endif
