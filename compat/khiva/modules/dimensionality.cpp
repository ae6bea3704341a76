#include "kalta/dimensionality.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "series.hpp"

using namespace khiva;
namespace dimensionality = kalta::dimensionality;

namespace {

/// Two columns, x and y.
class Points {
 public:
  explicit Points(const khiva_array* slot) : series_(slot, "points", 2) {
    series_.require_count(2);
    x = series_[0].to_float64();
    y = series_[1].to_float64();
  }

  [[nodiscard]] Array at(const dimensionality::Positions& positions) const {
    Values kept;
    for (const Values* column : {&x, &y}) {
      for (const std::int64_t position : positions) kept.push_back((*column)[position]);
    }
    return series_.real({std::ssize(positions), 2}, kept);
  }

  [[nodiscard]] Array ends_of(const dimensionality::Segments& segments) const {
    dimensionality::Positions ends;
    for (const auto& segment : segments) ends.insert(ends.end(), {segment.first, segment.last});
    return at(ends);
  }

  [[nodiscard]] const Series& series() const { return series_; }

  Values x;
  Values y;

 private:
  Series series_;
};

/// Where bins do not divide the length, Khiva shares no sample in proportion. One that straddles
/// two bins goes to the later, and one that ends a bin exactly counts in the next as well.
Values uneven_means(const Series& series, std::int64_t bins) {
  const std::int64_t n = series.length();
  Values means;
  for (std::int64_t column = 0; column < series.count(); ++column) {
    const Values x = series[column].to_float64();
    for (std::int64_t bin = 0; bin < bins; ++bin) {
      const std::int64_t begin = bin == 0 ? 0 : (bin * n - 1) / bins;
      const std::int64_t end = (bin + 1) * n / bins;
      means.push_back(std::accumulate(x.begin() + begin, x.begin() + end, 0.0) /
                      static_cast<double>(end - begin));
    }
  }
  return means;
}

/// Khiva gives a value on a breakpoint the lower symbol and Kalta the higher, so the series is
/// turned upside down and the symbols back.
Values symbols_of(const Points& line, std::int64_t alphabet_size) {
  const bool is_constant = line.series().is_constant(1);
  Values y = line.y;
  std::ranges::transform(y, y.begin(), std::negate{});
  const dimensionality::Word word = dimensionality::sax(y, alphabet_size).front();
  std::ranges::transform(word, y.begin(), [&](std::int64_t symbol) {
    if (symbol < 0) return not_a_number;
    return is_constant ? 0.0 : static_cast<double>(alphabet_size - 1 - symbol);
  });
  return y;
}

}  // namespace

void paa(const khiva_array* tss, const int* bins, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series series(tss);
    const std::int64_t count = whole(bins, "bins", 1, series.length());
    return series.real(series.rows_each(count),
                       series.length() % count == 0
                           ? dimensionality::paa(series.batch(), count).values
                           : uneven_means(series, count));
  });
}

void pip(const khiva_array* points, const int* number_ips, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Points line(points);
    return line.at(dimensionality::pip(line.y, whole(number_ips, "number_ips", 2), line.x).front());
  });
}

void pla_bottom_up(const khiva_array* points, const float* max_error, khiva_array* result,
                   KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    Points line(points);
    line.series().require_length(2);
    for (Values* column : {&line.x, &line.y}) column->resize(column->size() / 2 * 2);
    const double limit = number(max_error, "max_error", 0);
    return line.ends_of(dimensionality::pla_bottom_up(line.y, limit, 2, line.x).front());
  });
}

void pla_sliding_window(const khiva_array* points, const float* max_error, khiva_array* result,
                        KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Points line(points);
    line.series().require_length(2);
    const double limit = number(max_error, "max_error", 0);
    auto segments = dimensionality::pla_sliding_window(line.y, limit, line.x).front();
    if (segments.back().first == segments.back().last) {
      segments.pop_back();
      ++segments.back().last;
    }
    return line.ends_of(segments);
  });
}

void ramer_douglas_peucker(const khiva_array* points, const double* epsilon, khiva_array* result,
                           KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Points line(points);
    const double limit = number(epsilon, "epsilon", 0);
    return line.at(dimensionality::ramer_douglas_peucker(line.y, limit, line.x).front());
  });
}

void sax(const khiva_array* points, const int* alphabet_size, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    Points line(points);
    const Values symbols = symbols_of(line, whole(alphabet_size, "alphabet_size", 1));
    line.x.insert(line.x.end(), symbols.begin(), symbols.end());
    return line.series().real(line.series().dims(), line.x);
  });
}

void visvalingam(const khiva_array* points, const int* num_points, khiva_array* result,
                 KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Points line(points);
    const std::int64_t count = whole(num_points, "num_points", 2);
    return line.at(dimensionality::visvalingam(line.y, count, line.x).front());
  });
}
