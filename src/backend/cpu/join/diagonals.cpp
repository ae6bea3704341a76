#include "backend/cpu/join/diagonals.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/join/diagonals.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/join/diagonals-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kalta::cpu::HWY_NAMESPACE {
namespace {

/// A bit for each margin that is not positive.
HWY_INLINE std::uint64_t not_clear(const double* margins) {
  const hn::ScalableTag<double> tag;
  constexpr int lanes = hn::MaxLanes(tag);
  const auto is_clear = [&](int at) { return hn::Gt(hn::Load(tag, margins + at), hn::Zero(tag)); };
  auto are_all_clear = is_clear(0);
  KALTA_UNROLL for (int at = lanes; at < Walks::width; at += lanes) are_all_clear =
      hn::And(are_all_clear, is_clear(at));
  if (hn::AllTrue(tag, are_all_clear)) return 0;
  std::uint64_t bits = 0;
  for (int at = 0; at < Walks::width; at += lanes)
    bits |= bits_of(tag, hn::Not(is_clear(at))) << at;
  return bits;
}

template <bool Normalize, bool BothWays, bool AllWalked>
HWY_NOINLINE void walk_group(const DiagonalJob& job, std::int64_t first_row, std::int64_t end_row,
                             std::int64_t diagonal, Walks& walks, Examiner& examiner) {
  HWY_ALIGN double margins[Walks::width];
  for (std::int64_t row = first_row; row < end_row; ++row) {
    const double row_limit = job.row_limits[row];
    const double* column_limits = BothWays ? job.column_limits + row + diagonal : nullptr;
    advance_walks<Normalize, AllWalked>(
        walks, job.rows, row, job.columns, row + diagonal,
        [&](int lane, kernels::Walk walk, double known) __attribute__((always_inline)) {
          const double limit = BothWays ? kernels::max(row_limit, column_limits[lane]) : row_limit;
          const double reach =
              Normalize ? limit : limit * walk.scale * std::fabs(limit * walk.scale);
          margins[lane] = known < 0 ? walk.square - walk.error - reach : known - limit;
        });
    if (const std::uint64_t lanes = not_clear(margins); lanes != 0)
      examiner.examine(row, row + diagonal, lanes, walks);
  }
}

template <bool Normalize, bool BothWays>
void walk_groups(const DiagonalJob& job, std::span<Walks> groups, Examiner& examiner) {
  constexpr std::int64_t rows_at_once = 64;
  std::int64_t diagonal = job.diagonal;
  for (Walks& walks : groups) {
    const std::int64_t first_row =
        std::max(job.first_row, job.first_column - (Walks::width - 1) - diagonal);
    if (first_row >= job.end_row) return;
    for (std::int64_t row = first_row; row < job.end_row; row += rows_at_once) {
      const std::int64_t end = std::min(row + rows_at_once, job.end_row);
      if (job.rows.are_all_walked(row, end) &&
          job.columns.are_all_walked(row + diagonal, end + diagonal + Walks::width - 1)) {
        walk_group<Normalize, BothWays, true>(job, row, end, diagonal, walks, examiner);
      } else {
        walk_group<Normalize, BothWays, false>(job, row, end, diagonal, walks, examiner);
      }
    }
    diagonal -= Walks::width;
  }
}

}  // namespace

void walk_diagonals(const DiagonalJob& job, std::span<Walks> groups, Examiner& examiner) {
  const bool both_ways = job.column_limits != nullptr;
  (job.normalize
       ? (both_ways ? walk_groups<true, true> : walk_groups<true, false>)
       : (both_ways ? walk_groups<false, true> : walk_groups<false, false>))(job, groups, examiner);
}

}  // namespace kalta::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta::cpu {

void WalkSteps::append(const kernels::Metric& metric, const kernels::Side& side, std::int64_t i,
                       std::uint8_t grade) {
  const bool is_unwalked = kernels::is_unwalked(grade);
  const kernels::WalkStep step =
      is_unwalked ? kernels::breaking_step() : walk_step_into(metric, side, i);
  p.push_back(step.p);
  q.push_back(step.q);
  fall.push_back(step.fall);
  apart.push_back(is_unwalked ? kernels::unwalked_distance(grade, kernels::GRADE_FLOAT64) : 0);
  unwalked_before.push_back(unwalked_before.back() + (is_unwalked ? 1 : 0));
}

void WalkSteps::forget(std::int64_t count) {
  for (auto* array : {&p, &q, &fall, &apart}) array->erase(array->begin(), array->begin() + count);
  unwalked_before.erase(unwalked_before.begin(), unwalked_before.begin() + count);
}

void WalkSteps::reserve(std::int64_t count) {
  for (auto* array : {&p, &q, &fall, &apart}) array->reserve(count);
  unwalked_before.reserve(count + 1);
}

HWY_EXPORT(walk_diagonals);

void walk_diagonals(const DiagonalJob& job, std::span<Walks> groups, Examiner& examiner) {
  HWY_DYNAMIC_DISPATCH(walk_diagonals)(job, groups, examiner);
}

}  // namespace kalta::cpu
#endif
