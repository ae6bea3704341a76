#include "join/naive.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace kalta::testing {
namespace {

constexpr long double infinity = std::numeric_limits<long double>::infinity();

/// Window i as it is compared: empty if it holds a gap, and all zeros if normalised and constant.
std::vector<double> window_at(const std::vector<double>& series, std::int64_t i,
                              const Question& question) {
  std::vector<double> values(series.begin() + i, series.begin() + i + question.window);
  if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) return {};
  const bool is_constant = std::ranges::count(values, values.front()) == question.window;
  if (is_constant && question.options.skip_constant) return {};
  if (!question.options.normalize) return values;
  const long double first = values.front();
  long double mean = 0;
  for (const double x : values) mean += x - first;
  mean /= question.window;
  long double variance = 0;
  for (const double x : values) variance += (x - first - mean) * (x - first - mean);
  const long double deviation = std::sqrt(variance / question.window);
  for (double& x : values)
    x = deviation > 0 ? static_cast<double>((x - first - mean) / deviation) : 0;
  return values;
}

/// Stops early, with some larger sum, once it is past `enough`.
template <class Real>
long double sum_squares(const std::vector<double>& x, const std::vector<double>& y, Real enough) {
  Real sum = 0;
  for (std::size_t k = 0; k < x.size() && sum <= enough; ++k) {
    const Real gap = static_cast<Real>(x[k]) - y[k];
    sum += gap * gap;
  }
  return sum;
}

enum class Where { anywhere, earlier, later };

constexpr double wrong = std::numeric_limits<double>::infinity();

class Judge {
 public:
  Judge(const Question& question, const std::vector<std::int64_t>& rows)
      : question_(question),
        rows_(rows),
        b_(question.b.empty() ? question.a : question.b),
        k_(question.options.k),
        exclusion_(question.options.exclusion.value_or(
            question.b.empty() ? (question.window + 3) / 4 : -1)) {
    for (const std::int64_t i : rows) windows_.push_back(window_at(question.a, i, question));
  }

  [[nodiscard]] Errors judge(Where where, const std::vector<double>& distance,
                             const std::vector<std::int64_t>& index) const {
    const std::int64_t size = (std::ssize(question_.a) - question_.window + 1) * k_;
    if (std::ssize(distance) != size || std::ssize(index) != size) return {wrong, wrong};
    const std::vector<std::vector<long double>> least = least_squares(where, index);
    Errors errors;
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      const auto first = index.begin() + rows_[r] * k_;
      for (std::int64_t s = 0; s < k_; ++s) {
        const std::int64_t j = first[s];
        const long double named = named_square(where, r, j);
        if (j != -1 && (named == infinity || std::count(first, first + k_, j) > 1)) {
          return {wrong, wrong};
        }
        const long double exact = std::sqrt(least[r][s]);
        errors.distance = std::max(errors.distance, error_of(distance[rows_[r] * k_ + s], exact));
        errors.neighbor = std::max(errors.neighbor, error_of(std::sqrt(named), exact));
      }
    }
    return errors;
  }

  [[nodiscard]] std::vector<std::vector<long double>> distances() const {
    std::vector<std::vector<long double>> table(rows_.size());
    for (std::int64_t j = 0; j < columns(); ++j) {
      const std::vector<double> column = window_at(b_, j, question_);
      for (std::size_t r = 0; r < rows_.size(); ++r)
        table[r].push_back(std::sqrt(square(Where::anywhere, r, j, column, infinity)));
    }
    return table;
  }

 private:
  [[nodiscard]] std::int64_t columns() const { return std::ssize(b_) - question_.window + 1; }

  [[nodiscard]] long double square(Where where, std::size_t r, std::int64_t j,
                                   const std::vector<double>& column, long double enough) const {
    const std::int64_t ahead = j + question_.offset.value_or(0) - rows_[r];
    if (windows_[r].empty() || column.empty() || std::abs(ahead) <= exclusion_ ||
        where == (ahead > 0 ? Where::earlier : Where::later)) {
      return infinity;
    }
    // Plain squares can leave float64's range.
    return question_.options.normalize
               ? sum_squares(windows_[r], column, static_cast<double>(enough))
               : sum_squares(windows_[r], column, enough);
  }

  [[nodiscard]] long double named_square(Where where, std::size_t r, std::int64_t j) const {
    if (j < 0 || j >= columns()) return infinity;
    return square(where, r, j, window_at(b_, j, question_), infinity);
  }

  /// The `k` least of each row. The neighbors named serve only to cut hopeless sums short.
  [[nodiscard]] std::vector<std::vector<long double>> least_squares(
      Where where, const std::vector<std::int64_t>& index) const {
    std::vector<long double> enough(rows_.size());
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      for (std::int64_t s = 0; s < k_; ++s) {
        enough[r] = std::max(enough[r], named_square(where, r, index[rows_[r] * k_ + s]));
      }
    }
    std::vector<std::vector<long double>> least(rows_.size(),
                                                std::vector<long double>(k_, infinity));
    for (std::int64_t j = 0; j < columns(); ++j) {
      const std::vector<double> column = window_at(b_, j, question_);
      for (std::size_t r = 0; r < rows_.size(); ++r) {
        const long double one = square(where, r, j, column, enough[r]);
        if (one > enough[r] || one >= least[r].back()) continue;
        least[r].back() = one;
        std::ranges::sort(least[r]);
      }
    }
    return least;
  }

  [[nodiscard]] double error_of(long double value, long double exact) const {
    if (value == exact) return 0;
    const long double error = std::fabs(value - exact) / (question_.options.normalize ? 1 : exact);
    return std::isnan(error) ? wrong : static_cast<double>(error);
  }

  const Question& question_;
  const std::vector<std::int64_t>& rows_;
  const std::vector<double>& b_;
  std::int64_t k_;
  std::int64_t exclusion_;
  std::vector<std::vector<double>> windows_;
};

}  // namespace

Errors judge(const Question& question, const MatrixProfile& answer,
             std::vector<std::int64_t> rows) {
  if (rows.empty()) {
    rows.resize(question.a.size() - question.window + 1);
    std::iota(rows.begin(), rows.end(), 0);
  }
  const Judge judge(question, rows);
  Errors errors = judge.judge(Where::anywhere, answer.distance, answer.index);
  if (!question.options.left_right) return errors;
  for (const Errors& side :
       {judge.judge(Where::earlier, answer.left_distance, answer.left_index),
        judge.judge(Where::later, answer.right_distance, answer.right_index)}) {
    errors = {std::max(errors.distance, side.distance), std::max(errors.neighbor, side.neighbor)};
  }
  return errors;
}

std::vector<std::vector<long double>> all_distances(const Question& question,
                                                    const std::vector<std::int64_t>& rows) {
  return Judge(question, rows).distances();
}

std::vector<long double> warped_distances(const Question& question, std::int64_t band) {
  const std::int64_t m = question.window;
  const std::vector<double> x = window_at(question.a, 0, question);
  std::vector<long double> distances;
  for (std::int64_t start = 0; start + m <= std::ssize(question.b); ++start) {
    const std::vector<double> y = window_at(question.b, start, question);
    std::vector<long double> above(m + 1, infinity);
    above[0] = 0;
    for (std::int64_t i = 0; i < m && !y.empty(); ++i) {
      std::vector<long double> here(m + 1, infinity);
      for (std::int64_t j = std::max<std::int64_t>(i - band, 0); j < std::min(i + band + 1, m);
           ++j) {
        const long double gap = static_cast<long double>(x[i]) - y[j];
        here[j + 1] = gap * gap + std::min({above[j], above[j + 1], here[j]});
      }
      above = here;
    }
    distances.push_back(std::sqrt(above[m]));
  }
  return distances;
}

}  // namespace kalta::testing
