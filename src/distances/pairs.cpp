#include "distances/pairs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "backend/distances/comparer.hpp"
#include "backend/driver.hpp"
#include "core/samples.hpp"
#include "distances/spectra.hpp"
#include "runtime/arena.hpp"
#include "runtime/array.hpp"
#include "runtime/parallel.hpp"

namespace kalta::distances {
namespace {

/// Series with lengths within a factor of 2, shortest first. Padding them to one length wastes
/// little, however the lengths of the whole batch vary.
struct SizeClass {
  std::vector<SeriesView> series;
  /// Where each is in the caller's batch.
  std::vector<std::int64_t> positions;

  [[nodiscard]] std::int64_t size() const { return std::ssize(series); }
  [[nodiscard]] std::int64_t longest() const { return series.back().size(); }
};

/// The series of a batch that have distances, which those that are empty or not finite do not.
struct Side {
  std::vector<SizeClass> classes;
  /// The positions of the constant ones.
  std::vector<std::int64_t> constants;
};

Side side_of(const BatchView& batch, std::int64_t channels) {
  enum class Kind : char { unusable, constant, varying };
  std::vector<Kind> kinds(batch.size());
  const std::int64_t piece = 1 + (1 << 16) / (batch.longest() + 1);
  runtime::for_each_piece(batch.size(), piece, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> first(channels);
    for (std::int64_t row = begin; row < end; ++row) {
      bool is_usable = batch[row].size() > 0;
      bool varies = false;
      detail::for_each_sample(batch[row], [&](std::int64_t i, auto sample) {
        const auto value = static_cast<double>(sample);
        if (i < channels) first[i] = value;
        is_usable &= std::isfinite(value);
        varies |= value != first[channels == 1 ? 0 : i % channels];
      });
      if (is_usable) kinds[row] = varies ? Kind::varying : Kind::constant;
    }
  });

  Side side;
  std::vector<std::pair<std::int64_t, std::int64_t>> by_length;
  for (std::int64_t row = 0; row < batch.size(); ++row) {
    if (kinds[row] != Kind::unusable) by_length.emplace_back(batch[row].size(), row);
    if (kinds[row] == Kind::constant) side.constants.push_back(row);
  }
  std::ranges::sort(by_length);
  for (const auto& [length, row] : by_length) {
    if (side.classes.empty() || length > 2 * side.classes.back().series.front().size()) {
      side.classes.emplace_back();
    }
    side.classes.back().series.push_back(batch[row]);
    side.classes.back().positions.push_back(row);
  }
  return side;
}

Comparison comparison_for(const Options& options) {
  switch (options.metric) {
    case Metric::dtw:
      return Comparison::warping(options.step_cost == StepCost::absolute, options.band,
                                 options.channels);
    case Metric::sbd:
      return {.kernel = kernels::compare_correlation_peak, .channels = options.channels};
    case Metric::manhattan:
      return {kernels::compare_magnitudes};
    case Metric::hamming:
      return {kernels::compare_mismatches};
    default:
      return {kernels::compare_squares};
  }
}

/// All the pairs of a class of rows and a class of columns; for one class, those below the
/// diagonal.
struct Block {
  const SizeClass* rows;
  const SizeClass* columns;
  /// Whether the rows are the matrix's columns.
  bool is_transposed;

  [[nodiscard]] bool is_triangle() const { return rows == columns; }
  [[nodiscard]] std::int64_t column_count() const {
    return columns->size() - (is_triangle() ? 1 : 0);
  }
  [[nodiscard]] double pairs() const {
    return static_cast<double>(rows->size() * column_count()) / (is_triangle() ? 2 : 1);
  }
};

/// A part of a block that is on the device at once.
struct Tile {
  std::int64_t first_row;
  std::int64_t end_row;
  std::int64_t first_column;
  std::int64_t end_column;
};

/// Fills in one matrix.
class Measurer {
 public:
  Measurer(const Options& options, bool is_symmetric, Matrix& matrix)
      : metric_(options.metric),
        comparison_(comparison_for(options)),
        is_symmetric_(is_symmetric),
        matrix_(matrix) {}

  void run(std::string_view operation, const Side& a, const Side& b, const Execution& execution) {
    const std::vector<Block> blocks = blocks_of(a, b);
    double cells = 0;
    double deepest = 0;
    double copied = 0;
    for (const Block& block : blocks) {
      cells += block.pairs() * pair_cells(block);
      deepest = std::max(deepest, pair_cells(block));
      copied +=
          block.pairs() + static_cast<double>(block.columns->size() * block.columns->longest());
    }
    backend::require_single_device(operation, execution.device);
    backend::run_on_chosen(
        execution, estimate(cells, deepest, copied, execution), [&](const Execution& placed) {
          runtime::Monitor monitor(operation, placed, cells);
          monitor.poll();
          const auto comparer = backend::driver_of(placed.device)
                                    .make_comparer(placed.device, comparison_, operation, monitor);
          for (const Block& block : blocks) measure(block, *comparer, monitor);
          write_zeros(a, b);
          monitor.finish();
        });
  }

 private:
  [[nodiscard]] std::vector<Block> blocks_of(const Side& a, const Side& b) const {
    std::vector<Block> blocks;
    for (const SizeClass& rows : a.classes) {
      for (const SizeClass& columns : b.classes) {
        if (is_symmetric_ && &columns > &rows) break;
        // The columns fill the lanes, so they should be the more numerous.
        const Block block = columns.size() >= rows.size() ? Block{&rows, &columns, false}
                                                          : Block{&columns, &rows, true};
        if (block.pairs() > 0) blocks.push_back(block);
      }
    }
    return blocks;
  }

  [[nodiscard]] std::int64_t points(const Block& block) const {
    return transform_points(block.rows->longest() / comparison_.channels,
                            block.columns->longest() / comparison_.channels);
  }

  [[nodiscard]] std::int64_t laid_out_length(const Block& block, const SizeClass& side) const {
    return comparison_.is_correlation() ? spectrum_length(points(block))
                                        : side.longest() / comparison_.channels;
  }

  [[nodiscard]] double pair_cells(const Block& block) const {
    return comparison_.cells(laid_out_length(block, *block.rows),
                             laid_out_length(block, *block.columns));
  }

  void measure(const Block& block, Comparer& comparer, runtime::Monitor& monitor) {
    const auto prepare = [&](const SizeClass& side, std::int64_t first, std::int64_t end,
                             std::int64_t width) {
      const BatchView series = std::span(side.series).subspan(first, end - first);
      const std::int64_t channels = comparison_.channels;
      return comparison_.is_correlation()
                 ? lay_out(shape_spectra(series, points(block), channels, monitor), width, channels)
                 : lay_out(series, width, channels);
    };
    constexpr std::int64_t most_pairs_per_tile = 1 << 24;
    const std::int64_t column_step = std::min(
        comparer.most_series(laid_out_length(block, *block.columns)), block.column_count());
    const std::int64_t row_step =
        std::min(comparer.most_series(laid_out_length(block, *block.rows)),
                 most_pairs_per_tile / column_step);

    for (std::int64_t column = 0; column < block.column_count(); column += column_step) {
      const std::int64_t end_column = std::min(column + column_step, block.column_count());
      const Layout panels =
          prepare(*block.columns, column, end_column, comparer.width_for(end_column - column));
      comparer.set_panels(panels);
      for (std::int64_t row = block.is_triangle() ? column + 1 : 0; row < block.rows->size();
           row += row_step) {
        const Tile tile{row, std::min(row + row_step, block.rows->size()), column, end_column};
        comparer.compare(
            prepare(*block.rows, tile.first_row, tile.end_row, 1),
            units_of(block, tile, panels.width), pairs_in(block, tile) * pair_cells(block),
            [&](Unit unit, const double* out) { write(block, tile, panels.width, unit, out); });
      }
    }
  }

  [[nodiscard]] static std::int64_t end_column(const Block& block, const Tile& tile,
                                               std::int64_t row) {
    return block.is_triangle() ? std::min(tile.end_column, row) : tile.end_column;
  }

  [[nodiscard]] static double pairs_in(const Block& block, const Tile& tile) {
    std::int64_t pairs = 0;
    for (std::int64_t row = tile.first_row; row < tile.end_row; ++row) {
      pairs += end_column(block, tile, row) - tile.first_column;
    }
    return static_cast<double>(pairs);
  }

  /// Those of a panel come together, so that it stays in a cache.
  [[nodiscard]] std::vector<Unit> units_of(const Block& block, const Tile& tile,
                                           std::int64_t width) const {
    std::vector<Unit> units;
    for (std::int64_t column = tile.first_column; column < tile.end_column; column += width) {
      for (std::int64_t row = std::max(tile.first_row, block.is_triangle() ? column + 1 : 0);
           row < tile.end_row; row += comparison_.rows_per_unit()) {
        units.push_back({static_cast<std::int32_t>(row - tile.first_row),
                         static_cast<std::int32_t>((column - tile.first_column) / width)});
      }
    }
    return units;
  }

  void write(const Block& block, const Tile& tile, std::int64_t width, Unit unit,
             const double* out) {
    const std::int64_t first_row = tile.first_row + unit.row;
    const std::int64_t end_row = std::min(first_row + comparison_.rows_per_unit(), tile.end_row);
    const std::int64_t first_column = tile.first_column + unit.panel * width;
    for (std::int64_t row = first_row; row < end_row; ++row, out += width) {
      const std::int64_t lanes = std::min(width, end_column(block, tile, row) - first_column);
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        const std::int64_t i = block.rows->positions[row];
        const std::int64_t j = block.columns->positions[first_column + lane];
        const double distance = distance_from(out[lane]);
        if (is_symmetric_ || !block.is_transposed) at(i, j) = distance;
        if (is_symmetric_ || block.is_transposed) at(j, i) = distance;
      }
    }
  }

  [[nodiscard]] double distance_from(double output) const {
    if (metric_ == Metric::sbd) return std::max(1 - output, 0.0);
    const bool takes_root =
        metric_ == Metric::euclidean || (comparison_.is_dtw() && !comparison_.is_absolute_dtw());
    return takes_root ? std::sqrt(output) : output;
  }

  /// The distances that are 0 by definition.
  void write_zeros(const Side& a, const Side& b) {
    if (is_symmetric_) {
      for (const SizeClass& each : a.classes) {
        for (const std::int64_t i : each.positions) at(i, i) = 0;
      }
    }
    if (metric_ != Metric::sbd) return;
    for (const std::int64_t i : a.constants) {
      for (const std::int64_t j : b.constants) at(i, j) = 0;
    }
  }

  double& at(std::int64_t i, std::int64_t j) { return matrix_.values[i * matrix_.columns + j]; }

  Metric metric_;
  Comparison comparison_;
  bool is_symmetric_;
  Matrix& matrix_;
};

}  // namespace

Matrix measure_pairs(std::string_view operation, const BatchView& rows, const BatchView* others,
                     const Options& options, const Execution& execution) {
  const std::int64_t columns = (others != nullptr ? *others : rows).size();
  Matrix matrix{rows.size(), columns, runtime::large_vector(rows.size() * columns, NAN)};
  runtime::run_in_arena(execution.device, execution.threads, [&] {
    Measurer measurer(options, others == nullptr, matrix);
    const Side side = side_of(rows, options.channels);
    if (others == nullptr) return measurer.run(operation, side, side, execution);
    measurer.run(operation, side, side_of(*others, options.channels), execution);
  });
  return matrix;
}

}  // namespace kalta::distances
