#include "join/growing_windows.hpp"

#include <cmath>

#include "backend/cpu/join/direct.hpp"
#include "join/values.hpp"

namespace kalta::join {

GrowingWindows::GrowingWindows(std::int64_t window, bool normalize, bool skip_constant)
    : metric_{static_cast<std::int32_t>(window), normalize ? 1 : 0, 0},
      skip_constant_(skip_constant),
      unit_(normalize ? std::sqrt(window) : std::ldexp(1.0, exponent_)),
      accuracy_(1e-7 / (normalize ? unit_ : 1)),
      moments_(window) {
  for (auto* array : {&windows_.value, &windows_.mean, &windows_.norm}) array->assign(lead, 0);
  windows_.grade.assign(lead, kernels::GRADE_GAP);
  for (std::int64_t slot = 0; slot < lead; ++slot)
    steps_.append(metric_, {}, slot, kernels::GRADE_GAP);
}

void GrowingWindows::set_exponent(int exponent) {
  const int change = std::exchange(exponent_, exponent) - exponent;
  for (auto* array : {&windows_.value, &windows_.mean, &windows_.norm}) scale_by(*array, change);
  moments_ = RollingMoments(metric_.window);
  if (metric_.normalize) return;
  unit_ = std::ldexp(1.0, exponent);
  for (auto* array : {&steps_.p, &steps_.q}) scale_by(*array, change);
}

void GrowingWindows::append(std::span<const double> values) {
  for (const double value : values) {
    const bool is_finite = std::isfinite(value);
    finite_run_ = is_finite ? finite_run_ + 1 : 0;
    windows_.value.push_back(is_finite ? std::ldexp(value, -exponent_) : windows_.value.back());
    if (std::ssize(windows_.value) - metric_.window >= slots()) add_window();
  }
}

void GrowingWindows::forget(std::int64_t count) {
  for (auto* array : {&windows_.value, &windows_.mean, &windows_.norm})
    array->erase(array->begin(), array->begin() + count);
  windows_.grade.erase(windows_.grade.begin(), windows_.grade.begin() + count);
  steps_.forget(count);
}

void GrowingWindows::add_window() {
  const std::int64_t slot = slots();
  const auto [mean, norm] = moments_.next(&windows_.value[slot], metric_.window);
  const bool is_left_out = finite_run_ < metric_.window || (skip_constant_ && norm == 0);
  const std::uint8_t grade = is_left_out                      ? kernels::GRADE_GAP
                             : metric_.normalize && norm == 0 ? kernels::GRADE_CONSTANT
                                                              : kernels::GRADE_RESTART;
  windows_.mean.push_back(mean);
  windows_.norm.push_back(norm);
  windows_.grade.push_back(grade);
  steps_.append(metric_, side(), slot, grade);
}

double GrowingWindows::resolve(std::int64_t row, std::int64_t column, cpu::Walks& walks,
                               int lane) const {
  const kernels::Walk walk = walks.get(lane);
  if (is_within(walk, metric_, accuracy_))
    return metric_.normalize && walk.square < 0x1p-92 ? 0 : walked_distance(walk);
  const double distance = cpu::pair_distance(metric_, side(), row, side(), column);
  walks.set(lane, steps_.apart[row] + steps_.apart[column] > 0 ? kernels::broken_walk()
                                                               : fresh_walk(metric_, distance));
  return distance;
}

}  // namespace kalta::join
