// Matrix profiles and chains, with Khiva's exclusion zones and its marks for a window with no
// match.

#include <algorithm>
#include <cmath>
#include <limits>

#include "kalta/chains.hpp"
#include "kalta/matrix_profile.hpp"
#include "series.hpp"
#include "ties.hpp"

using namespace khiva;
using kalta::MatrixProfile;
using kalta::MatrixProfileOptions;

namespace {

/// Khiva has two engines, which differ in their conventions.
enum class Engine { stomp, scamp };

constexpr std::int64_t shortest_window = 3;

struct NoMatch {
  double distance;
  std::int64_t index;
};

constexpr double stomp_no_distance = 1e8;
constexpr double scamp_no_distance = std::numeric_limits<float>::max();
constexpr std::int64_t scamp_no_index = std::numeric_limits<std::uint32_t>::max();

/// The profiles of one call, end to end.
class Profiles {
 public:
  Profiles(Type type, const Dims& dims, NoMatch none) : type_(type), dims_(dims), none_(none) {}

  /// An empty profile means that no window has a match.
  void append(const Values& distance, const std::vector<std::int64_t>& index) {
    for (std::int64_t i = 0; i < dims_[0]; ++i) {
      const bool has_match = !index.empty() && index[i] >= 0;
      distance_.push_back(has_match ? distance[i] : none_.distance);
      index_.push_back(has_match ? index[i] : none_.index);
    }
  }

  [[nodiscard]] Array distances() const { return {type_, dims_, distance_}; }
  [[nodiscard]] Array indices() const { return {KHIVA_U32, dims_, index_}; }

 private:
  Type type_;
  Dims dims_;
  NoMatch none_;
  Values distance_;
  std::vector<std::int64_t> index_;
};

Profiles profiles_for(Engine engine, Type type, const Dims& dims, std::int64_t candidates) {
  if (engine == Engine::stomp) return {type, dims, {stomp_no_distance, candidates - 1}};
  return {KHIVA_F64, dims, {scamp_no_distance, scamp_no_index}};
}

std::int64_t windows_of(const Series& series, std::int64_t m) {
  return series.length() - within(m, "m", shortest_window, series.length()) + 1;
}

/// Kalta refuses a series in which no window can have a match, where Khiva marks each window.
bool has_candidate(const Values& x, std::int64_t m, Engine engine) {
  std::int64_t last_gap = -1;
  std::int64_t last_change = -1;
  for (std::int64_t t = 0; t < std::ssize(x); ++t) {
    if (!std::isfinite(x[t])) last_gap = t;
    if (t > 0 && x[t] != x[t - 1]) last_change = t;
    const std::int64_t start = t - m + 1;
    if (start > last_gap && (engine == Engine::stomp || last_change > start)) return true;
  }
  return false;
}

MatrixProfile self_join(const Values& x, std::int64_t m, Engine engine, bool left_right = false) {
  const std::int64_t exclusion =
      engine == Engine::stomp ? (m + 1) / 2 : std::max<std::int64_t>(m / 4 - 1, 0);
  if (std::ssize(x) - m <= exclusion || !has_candidate(x, m, engine)) return {};
  const MatrixProfileOptions options{
      .exclusion = exclusion, .left_right = left_right, .skip_constant = engine == Engine::scamp};
  MatrixProfile profile = kalta::matrix_profile(x, m, options);
  if (engine == Engine::stomp) prefer_last_ties(x, x, profile);
  return profile;
}

MatrixProfile ab_join(const Values& query, const Values& reference, std::int64_t m, Engine engine) {
  if (!has_candidate(query, m, engine) || !has_candidate(reference, m, engine)) return {};
  MatrixProfile profile =
      kalta::matrix_profile(query, m, reference, {.skip_constant = engine == Engine::scamp});
  if (engine == Engine::stomp) prefer_last_ties(query, reference, profile);
  return profile;
}

std::array<Array, 2> self_joins(const khiva_array* tss, std::int64_t m, Engine engine) {
  const Series series(tss, "tss", 2);
  const std::int64_t windows = windows_of(series, m);
  Profiles profiles = profiles_for(engine, series.real_type(), series.rows_each(windows), windows);
  for (std::int64_t column = 0; column < series.count(); ++column) {
    const MatrixProfile profile = self_join(series[column].to_float64(), m, engine);
    profiles.append(profile.distance, profile.index);
  }
  return {profiles.distances(), profiles.indices()};
}

std::array<Array, 2> ab_joins(const khiva_array* tssa, const khiva_array* tssb, std::int64_t m,
                              Engine engine) {
  const Series a(tssa, "tssa", 2);
  const Series b(tssb, "tssb", 2);
  Profiles profiles = profiles_for(engine, promoted(a.real_type(), b.real_type()),
                                   {windows_of(b, m), a.count(), b.count()}, windows_of(a, m));
  for (std::int64_t j = 0; j < b.count(); ++j) {
    const Values query = b[j].to_float64();
    for (std::int64_t i = 0; i < a.count(); ++i) {
      const MatrixProfile profile = ab_join(query, a[i].to_float64(), m, engine);
      profiles.append(profile.distance, profile.index);
    }
  }
  return {profiles.distances(), profiles.indices()};
}

}  // namespace

void stomp(const khiva_array* tssa, const khiva_array* tssb, long m, khiva_array* profile,
           khiva_array* index, KHIVA_STATUS) {
  KHIVA_CALL.give({profile, index}, [&] { return ab_joins(tssa, tssb, m, Engine::stomp); });
}

void stomp_self_join(const khiva_array* tss, long m, khiva_array* profile, khiva_array* index,
                     KHIVA_STATUS) {
  KHIVA_CALL.give({profile, index}, [&] { return self_joins(tss, m, Engine::stomp); });
}

void matrix_profile(const khiva_array* tssa, const khiva_array* tssb, long m, khiva_array* profile,
                    khiva_array* index, KHIVA_STATUS) {
  KHIVA_CALL.give({profile, index}, [&] { return ab_joins(tssa, tssb, m, Engine::scamp); });
}

void matrix_profile_self_join(const khiva_array* tss, long m, khiva_array* profile,
                              khiva_array* index, KHIVA_STATUS) {
  KHIVA_CALL.give({profile, index}, [&] { return self_joins(tss, m, Engine::scamp); });
}

void matrix_profile_lr(const khiva_array* tss, long m, khiva_array* left_profile,
                       khiva_array* left_index, khiva_array* right_profile,
                       khiva_array* right_index, KHIVA_STATUS) {
  KHIVA_CALL.give({left_profile, left_index, right_profile, right_index}, [&] {
    const Series series(tss, "tss", 2);
    Profiles left(series.real_type(), series.rows_each(windows_of(series, m)),
                  {scamp_no_distance, series.length()});
    Profiles right = left;
    for (std::int64_t column = 0; column < series.count(); ++column) {
      const MatrixProfile profile = self_join(series[column].to_float64(), m, Engine::scamp, true);
      left.append(profile.left_distance, profile.left_index);
      right.append(profile.right_distance, profile.right_index);
    }
    return std::array{left.distances(), left.indices(), right.distances(), right.indices()};
  });
}

void get_chains(const khiva_array* tss, long m, khiva_array* chains, KHIVA_STATUS) {
  KHIVA_CALL.give(chains, [&] {
    const Series series(tss, "tss", 2);
    const std::int64_t windows = windows_of(series, m);
    const Dims dims(windows, 2, series.count());
    std::vector<std::int64_t> table(dims.elements());
    for (std::int64_t column = 0; column < series.count(); ++column) {
      const MatrixProfile profile = self_join(series[column].to_float64(), m, Engine::scamp, true);
      if (profile.index.empty()) continue;
      std::int64_t row = 2 * windows * column;
      std::int64_t number = 0;
      for (const kalta::Chain& chain : kalta::chains(profile)) {
        ++number;
        for (const std::int64_t start : chain) {
          table[row] = start;
          table[row++ + windows] = number;
        }
      }
    }
    return Array(KHIVA_U32, dims, table);
  });
}
