// A sweep's sum at pair (i, j) has passed through at most `height` earlier pairs of its diagonal.
// With u the unit roundoff, its error is at most
//
//     u * noise[i] * noise[j]                        normalised
//     u * (noise[i]^2 + noise[j]^2) + growth * sum   plain
//
// where a window's noise depends on its own series' recent past alone. docs/engine.md derives both.

#include "join/noise.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "runtime/parallel.hpp"

namespace kalta::join {
namespace {

using kernels::NOISE_BLOCK;
using Summary = NoiseBound::Summary;

/// Covers the errors of errors.
constexpr double second_order = 1.05;

Summary summarise_block(const Metric& metric, const Side& side, std::int64_t block) {
  Summary summary;
  const std::int64_t end = std::min((block + 1) * NOISE_BLOCK, side.size);
  for (std::int64_t i = block * NOISE_BLOCK; i < end; ++i) {
    const kernels::Operand step = i > 0 ? step_into(metric, side, i) : kernels::Operand{};
    const double mean = side.value[i] + side.mean[i];
    const double rounding = std::fabs(mean) * 0x1p-52;
    summary.add({.steps = 2 * square(side.norm[i]) + 4 * (square(step.p) + square(step.q)),
                 .greatest_norm = side.norm[i],
                 .least_mean = mean - rounding,
                 .greatest_mean = mean + rounding});
  }
  return summary;
}

std::int64_t first_block(std::int64_t block, std::int64_t windows_back) {
  return std::max<std::int64_t>(block - windows_back / NOISE_BLOCK - 1, 0);
}

double normalised_energy(const std::vector<Summary>& blocks, std::int64_t block, double window,
                         Reach reach) {
  const std::int64_t first = first_block(block, reach.height);
  Summary past;
  for (std::int64_t b = first; b <= block; ++b) past.add(blocks[b]);
  const double sums = past.steps + (window + 24) * square(past.greatest_norm);
  // A block of columns rounds its values relative to the first, which lies further back still.
  for (auto b = first_block(block, reach.height + reach.width); b < first; ++b) past.add(blocks[b]);
  const double spread = past.greatest_mean - past.least_mean;
  return sums + 3 * ((window + 1) * square(past.greatest_norm) + window * square(spread)) / 16;
}

double plain_energy(const std::vector<Summary>& blocks, std::int64_t block, const Metric& metric,
                    Reach reach) {
  const double window = metric.window;
  const Summary& own = blocks[block];
  double total = 0;
  double greatest = 0;
  for (std::int64_t b = first_block(block, reach.height); b <= block; ++b) {
    const double drift = std::max(blocks[b].greatest_mean - own.least_mean,
                                  own.greatest_mean - blocks[b].least_mean);
    const double about_own_mean = square(blocks[b].greatest_norm) + window * square(drift);
    total += double{NOISE_BLOCK} * about_own_mean;
    greatest = std::max(greatest, about_own_mean);
  }
  const double offset = std::max(own.greatest_mean - metric.centre, metric.centre - own.least_mean);
  const double about_centre = square(own.greatest_norm) + window * square(offset);
  return 3 * ((2 + 8 / window) * total + (window + 16) * greatest) +
         4 * about_centre / plain_roundings(window, reach);
}

}  // namespace

NoiseBound::NoiseBound(const Windows& windows, const Metric& metric)
    : metric_(metric), blocks_((windows.size() + NOISE_BLOCK - 1) / NOISE_BLOCK) {
  runtime::for_each_piece(std::ssize(blocks_), 512, [&](std::int64_t begin, std::int64_t end) {
    for (auto b = begin; b < end; ++b) blocks_[b] = summarise_block(metric, windows.side(), b);
  });
}

double NoiseBound::noise(std::int64_t block, Reach reach) const {
  const double energy = metric_.normalize ? normalised_energy(blocks_, block, metric_.window, reach)
                                          : plain_energy(blocks_, block, metric_, reach);
  return std::sqrt(second_order * energy);
}

}  // namespace kalta::join
