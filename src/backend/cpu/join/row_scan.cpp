#include "backend/cpu/join/row_scan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "backend/cpu/join/direct.hpp"
#include "backend/join/costs.hpp"
#include "runtime/parallel.hpp"
#include "runtime/stop.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/row_scan.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/join/lane_fourier-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

using namespace lane_fourier;  // NOLINT(google-build-using-namespace)
using kernels::GRADE_CONSTANT;
using kernels::LEAD_WINDOWS;

std::int64_t first_column(const RowScan& scan, std::int64_t block) {
  return LEAD_WINDOWS + block * scan.step;
}

RowScan::Block units_of(std::span<const double> values) {
  if (values.empty()) return {0, 1};
  const double middle = values[values.size() / 2];
  double furthest = 0;
  for (const double value : values) furthest = std::max(furthest, std::fabs(value - middle));
  if (furthest == 0) return {middle, 1};
  const double unit = std::min(1 / furthest, 0x1p1000);
  double sum = 0;
  for (const double value : values) sum += (value - middle) * unit;
  const double level = middle + sum / static_cast<double>(values.size()) / unit;
  double energy = 0x1p-20;
  for (const double value : values) energy += (value - level) * unit * ((value - level) * unit);
  return {level, unit / std::sqrt(energy)};
}

void load_block(RowScan& scan, std::int64_t group, std::int64_t lane) {
  const kernels::Side& columns = scan.columns;
  const std::int64_t first = std::min(first_column(scan, group * term_size + lane), columns.size);
  const std::int64_t count = std::min(scan.step, columns.size - first);
  const std::span values(columns.value + first, count > 0 ? count + scan.metric.window - 1 : 0);
  const auto [level, scale] = scan.blocks[group * term_size + lane] = units_of(values);
  float* terms = &scan.spectra[group * scan.length * term_size + lane];
  for (std::int64_t k = 0; k < scan.length; ++k)
    terms[k * term_size] =
        k < std::ssize(values) ? static_cast<float>((values[k] - level) * scale) : 0;

  const double root = std::sqrt(scan.metric.window);
  for (std::int64_t k = 0; k < scan.step; ++k) {
    const std::int64_t at = (group * scan.step + k) * term_size + lane;
    const bool is_searched = k < count && columns.grade[first + k] < GRADE_CONSTANT;
    const double norm = is_searched ? columns.norm[first + k] * scale : HUGE_VAL;
    scan.norms[at] =
        static_cast<float>(scan.metric.normalize ? std::min(1 / norm, 1e30) : norm * norm);
    if (scan.metric.normalize) continue;
    scan.means[at] =
        is_searched
            ? static_cast<float>(((values[k] - level) + columns.mean[first + k]) * scale * root)
            : 0;
  }
}

/// Takes up to `lanes` rows through their turns.
class Scanner {
 public:
  Scanner(const RowScan& scan, const kernels::Side& rows, join::Zone excluded)
      : scan_(scan),
        rows_(rows),
        excluded_(excluded),
        // Percival (2003) bounds a convolution's error by 13 roundings for each halving, times the
        // norms: 1 for a row, and the root of 2 for two blocks.
        error_(static_cast<float>(20 * std::log2(scan.length) * 0x1p-24)),
        shapes_(scan.length * term_size),
        terms_(scan.length * term_size) {}

  double run(std::span<RowVisit> visits) {
    transform_shapes(visits);
    const std::int64_t stride = join::spreading_stride(scan_.groups);
    const double group_cost = RowScan::column_cost(scan_.metric.window, scan_.columns.size) *
                              static_cast<double>(scan_.columns.size) /
                              static_cast<double>(scan_.groups);
    double cost = 2 * group_cost;
    measured_ = 0;
    const std::int64_t turns = std::ranges::max(visits, {}, &RowVisit::turns).turns;
    for (std::int64_t turn = 0; turn < turns; ++turn) {
      runtime::poll();
      for (std::int64_t v = 0; v < std::ssize(visits); ++v) {
        if (turn >= visits[v].turns) continue;
        const std::int64_t group =
            (visits[v].first_turn + turn) % scan_.groups * stride % scan_.groups;
        backward_product(scan_.roots, &scan_.spectra[group * scan_.length * term_size], &shapes_[v],
                         terms_.data(), scan_.length);
        scan_.metric.normalize ? bound_normalised(group) : bound_plain(group, visits[v].row);
        measure_suspects(group, visits[v]);
        cost += group_cost;
      }
    }
    return cost + static_cast<double>(measured_) * join::measuring_cost(scan_.metric.window);
  }

 private:
  void transform_shapes(std::span<const RowVisit> visits) {
    std::ranges::fill(shapes_, 0.0F);
    for (std::int64_t v = 0; v < std::ssize(visits); ++v) {
      const std::int64_t i = visits[v].row;
      const double scale = rows_.norm[i] > 0 ? 1 / rows_.norm[i] : 0;
      const double share = 1 / static_cast<double>(scan_.length);
      // Backwards in time, which conjugates the spectrum.
      for (std::int64_t k = 0; k < scan_.metric.window; ++k) {
        shapes_[(-k & (scan_.length - 1)) * term_size + v] = static_cast<float>(
            ((rows_.value[i + k] - rows_.value[i]) - rows_.mean[i]) * scale * share);
      }
    }
    forward(scan_.roots, shapes_.data(), scan_.length);
  }

  /// Turns the dot products into lower bounds on the squares, and keeps each block's least.
  void bound_normalised(std::int64_t group) {
    const float* norms = &scan_.norms[group * scan_.step * term_size];
    const Floats error = hn::Set(floats, -2 * error_);
    const Floats two = hn::Set(floats, 2 - 0x1p-19F);
    const Floats minus_two = hn::Set(floats, -2);
    float* terms = terms_.data();
    Term least{hn::Set(floats, HUGE_VALF), hn::Set(floats, HUGE_VALF)};
    for (std::int64_t k = 0, end = scan_.step; k < end; ++k) {
      const Term dot = load(terms, k);
      const Term scale = load(norms, k);
      const Term low{hn::MulAdd(hn::MulAdd(dot.real, minus_two, error), scale.real, two),
                     hn::MulAdd(hn::MulAdd(dot.imaginary, minus_two, error), scale.imaginary, two)};
      least = {hn::Min(least.real, low.real), hn::Min(least.imaginary, low.imaginary)};
      store(low, terms, k);
    }
    store(least, least_.data(), 0);
    scales_.fill(1);
  }

  /// The same in each block's units. A row that is out of their range rules nothing out.
  void bound_plain(std::int64_t group, std::int64_t i) {
    std::array<float, term_size> twice_norm;
    std::array<float, term_size> mean;
    std::array<float, term_size> rest;
    for (std::int64_t lane = 0; lane < term_size; ++lane) {
      const auto [level, scale] = scan_.blocks[group * term_size + lane];
      const double norm = rows_.norm[i] * scale;
      const double offset =
          ((rows_.value[i] - level) + rows_.mean[i]) * scale * std::sqrt(scan_.metric.window);
      const double size = norm * norm + offset * offset + 2;
      const bool is_in_range = size < 1e30;
      twice_norm[lane] = is_in_range ? static_cast<float>(2 * norm) : 0;
      mean[lane] = is_in_range ? static_cast<float>(offset) : 0;
      rest[lane] =
          is_in_range ? static_cast<float>(norm * (norm - 2 * error_) - 0x1p-20 * size) : -8;
      scales_[lane] = scale;
    }
    for (const std::int64_t part : {std::int64_t{0}, lanes}) {
      const std::int64_t first = group * scan_.step * term_size + part;
      const Floats own_norm = hn::LoadU(floats, &twice_norm[part]);
      const Floats own_mean = hn::LoadU(floats, &mean[part]);
      const Floats own_rest = hn::LoadU(floats, &rest[part]);
      const float* norms = &scan_.norms[first];
      const float* means = &scan_.means[first];
      float* terms = &terms_[part];
      Floats least = hn::Set(floats, HUGE_VALF);
      for (std::int64_t at = 0, end = scan_.step * term_size; at < end; at += term_size) {
        const Floats apart = hn::Sub(own_mean, hn::LoadU(floats, means + at));
        const Floats sum =
            hn::MulAdd(apart, apart, hn::Add(own_rest, hn::LoadU(floats, norms + at)));
        const Floats low = hn::NegMulAdd(own_norm, hn::LoadU(floats, terms + at), sum);
        least = hn::Min(least, low);
        hn::StoreU(low, floats, terms + at);
      }
      hn::StoreU(least, floats, &least_[part]);
    }
  }

  [[nodiscard]] double cutoff(const RowVisit& visit, std::int64_t lane) const {
    return visit.limit * scales_[lane] * (visit.limit * scales_[lane]);
  }

  /// The likeliest go first, and rule most of the others out.
  void measure_suspects(std::int64_t group, RowVisit& visit) {
    while (true) {
      std::int64_t likeliest = -1;
      double least = HUGE_VAL;
      for (std::int64_t lane = 0; lane < term_size; ++lane) {
        if (least_[lane] == HUGE_VALF || least_[lane] > cutoff(visit, lane)) continue;
        const double distance = std::sqrt(std::max(least_[lane], 0.0F)) / scales_[lane];
        if (likeliest < 0 || distance < least)
          std::tie(likeliest, least) = std::pair(lane, distance);
      }
      if (likeliest < 0) return;
      measure_block(first_column(scan_, group * term_size + likeliest), likeliest, visit);
      least_[likeliest] = HUGE_VALF;
    }
  }

  void measure_block(std::int64_t first, std::int64_t lane, RowVisit& visit) {
    const float* lows = &terms_[lane];
    const std::int64_t count = std::min(scan_.step, scan_.columns.size - first);
    suspects_.clear();
    const double most = cutoff(visit, lane);
    for (std::int64_t k = 0; k < count; ++k) {
      if (lows[k * term_size] <= most && scan_.columns.grade[first + k] < GRADE_CONSTANT &&
          !excluded_.holds(first + k - visit.row))
        suspects_.emplace_back(lows[k * term_size], first + k);
    }
    if (!suspects_.empty()) std::iter_swap(suspects_.begin(), std::ranges::min_element(suspects_));
    for (const auto& [low, j] : suspects_) {
      if (low > cutoff(visit, lane)) continue;
      if (++measured_ % 256 == 0) runtime::poll();
      const std::uint64_t key =
          key_of(scan_.metric, cpu::measure_pair(scan_.metric, rows_, visit.row, scan_.columns, j));
      std::tie(visit.key, visit.column) = std::min(std::pair(visit.key, visit.column), {key, j});
      visit.limit = std::min(visit.limit, distance_of(scan_.metric, key));
    }
  }

  const RowScan& scan_;
  const kernels::Side& rows_;
  join::Zone excluded_;
  float error_;
  runtime::Array<float> shapes_;
  runtime::Array<float> terms_;
  std::array<float, term_size> least_{};
  std::array<double, term_size> scales_{};
  std::vector<std::pair<float, std::int64_t>> suspects_;
  std::int64_t measured_ = 0;
};

}  // namespace

std::int64_t scan_lanes() { return lane_fourier::lanes; }

void transform_group(RowScan& scan, std::int64_t group) {
  for (std::int64_t lane = 0; lane < term_size; ++lane) load_block(scan, group, lane);
  forward(scan.roots, &scan.spectra[group * scan.length * term_size], scan.length);
}

double scan_rows(const RowScan& scan, const kernels::Side& rows, join::Zone excluded,
                 std::span<RowVisit> visits) {
  Scanner scanner(scan, rows, excluded);
  double cost = 0;
  for (std::size_t first = 0; first < visits.size(); first += lanes)
    cost += scanner.run(visits.subspan(first, std::min<std::size_t>(lanes, visits.size() - first)));
  return cost;
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {
namespace {

std::int64_t transform_length(std::int64_t window) {
  return static_cast<std::int64_t>(
      std::bit_ceil<std::uint64_t>(std::max<std::int64_t>(window * 5 / 2, 256)));
}

}  // namespace

HWY_EXPORT(scan_lanes);
HWY_EXPORT(transform_group);
HWY_EXPORT(scan_rows);

RowScan::RowScan(const kernels::Metric& metric, const kernels::Side& columns)
    : metric(metric),
      columns(columns),
      lanes(HWY_DYNAMIC_DISPATCH(scan_lanes)()),
      length(transform_length(metric.window)),
      step(length - metric.window + 1),
      groups(join::divide_up(columns.size - kernels::LEAD_WINDOWS, 2 * lanes * step)),
      roots(length),
      blocks(groups * 2 * lanes),
      spectra(blocks.size() * length),
      norms(blocks.size() * step),
      means(metric.normalize ? 0 : norms.size()) {
  for (std::int64_t k = 0; k < length; ++k)
    roots[k] = std::polar(
        1.0, 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(length));
  runtime::for_each_piece(groups, 1, [&](std::int64_t group, std::int64_t) {
    HWY_DYNAMIC_DISPATCH(transform_group)(*this, group);
  });
}

double RowScan::column_cost(std::int64_t window, std::int64_t columns) {
  const std::int64_t length = transform_length(window);
  const std::int64_t blocks = 2 * HWY_DYNAMIC_DISPATCH(scan_lanes)();
  const std::int64_t terms =
      join::divide_up(columns, blocks * (length - window + 1)) * blocks * length;
  return 0.055 * std::log2(length) * static_cast<double>(terms) / static_cast<double>(columns);
}

double RowScan::scan(const kernels::Side& rows, join::Zone excluded,
                     std::span<RowVisit> visits) const {
  return HWY_DYNAMIC_DISPATCH(scan_rows)(*this, rows, excluded, visits);
}

}  // namespace kalta::cpu
#endif
