// Prints the float32 multiply-adds a second that so many threads reach, which no kernel can exceed.

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <thread>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fma_loop.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kalta::HWY_NAMESPACE {

/// Returns how many it did.
double multiply_add(float factor) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr int chains = 12;
  constexpr int steps = 200'000'000;
  const hn::ScalableTag<float> tag;
  const auto by = hn::Set(tag, factor);
  hn::Vec<decltype(tag)> sums[chains];
  for (int c = 0; c < chains; ++c) sums[c] = hn::Set(tag, static_cast<float>(c));
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, by, by);
  }
  float total = 0;
  for (const auto& sum : sums) total += hn::GetLane(sum);
  return total > 0 ? double{steps} * chains * static_cast<double>(hn::Lanes(tag)) : 0;
}

}  // namespace kalta::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kalta {
namespace {

HWY_EXPORT(multiply_add);

double rate(std::size_t threads) {
  std::vector<double> done(threads);
  const auto began = std::chrono::steady_clock::now();
  {
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (double& count : done) {
      running.emplace_back([&] { count = HWY_DYNAMIC_DISPATCH(multiply_add)(0.5F); });
    }
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  return done.at(0) * static_cast<double>(threads) / took.count();
}

}  // namespace
}  // namespace kalta

int main(int count, char** words) {
  fmt::print("{}\n",
             kalta::rate(count > 1 ? std::max(std::strtoul(words[1], nullptr, 10), 1UL) : 1));
}
#endif
