#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace kalta::detect {

/// One length at which a series is looked at: single samples, or windows of a power of two.
///
/// The samples are cut into cells of a quarter of a window. A cell's value is the mean over the
/// four windows that hold it, so it draws on three cells on either side.
struct Scale {
  std::int64_t window = 1;

  [[nodiscard]] std::int64_t cell() const { return window == 1 ? 1 : window / 4; }
  [[nodiscard]] std::int64_t reach() const { return window == 1 ? 0 : 3; }
  [[nodiscard]] std::int64_t cells(std::int64_t samples) const { return samples / cell(); }
};

/// How odd each cell is by one measure at one scale.
struct Curve {
  enum class Odd { high, low };

  Scale scale;
  /// NaN where the cell cannot be measured.
  std::vector<float> values;
  Odd odd = Odd::high;
  /// Differences between values below this count for nothing.
  double resolution = 0;
  /// What its evidence counts for, beside that of other curves.
  double weight = 1;
  /// Whether its values have a natural ceiling, so that a small lead means more.
  bool is_bounded = false;
  /// Whether it comes from so few values that its peaks tie, and the next one up is a leap.
  bool is_coarse = false;
  /// Whether it is known to scatter as normal noise does, which allows a far sharper test.
  bool is_normal = false;
  /// The highest value that is ordinary, for a measure that knows it without calibration.
  std::optional<double> ordinary;
};

/// Appends `curves` to `all`, each with its own scale and values and otherwise as `style` is.
void add_curves(std::vector<Curve>& all, std::vector<Curve> curves, const Curve& style);

enum class Pool { mean, root_mean_square, range };

/// For each scale in rising order, the samples pooled by window. A window with clearly fewer
/// readings than is usual for the series gets NaN.
std::vector<Curve> pooled(std::span<const float> samples, Pool pool, std::span<const Scale> scales);

/// The same before it is centred on cells: the value of the window that starts at each cell.
std::vector<std::vector<float>> by_window(std::span<const float> samples, Pool pool,
                                          std::span<const Scale> scales);

/// Cells from the value of the window that starts at each of them.
std::vector<float> centred(std::span<const float> windows, std::int64_t cells);

}  // namespace kalta::detect
