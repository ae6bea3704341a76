#include "kalta/surrogates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "core/fourier.hpp"
#include "kalta/random.hpp"
#include "kernels/prelude.h"
#include "runtime/arena.hpp"
#include "runtime/monitor.hpp"
#include "runtime/parallel.hpp"

namespace kalta {
namespace {

using Values = std::vector<double>;
using detail::Fourier;

/// Each surrogate has 2^36 words of one Philox stream to itself.
constexpr int words_per_surrogate_log2 = 36;
constexpr std::int64_t max_surrogates = std::int64_t{1} << (64 - words_per_surrogate_log2);

/// Fisher and Yates's shuffle of blocks. std::shuffle would differ among standard libraries.
Values shuffle_blocks(const Values& values, std::size_t block_length,
                      random::Generator& generator) {
  std::vector<std::size_t> order((values.size() + block_length - 1) / block_length);
  std::iota(order.begin(), order.end(), 0);
  const std::vector<std::uint32_t> words = generator.bits(2 * std::ssize(order));
  for (std::size_t i = 1; i < order.size(); ++i) {
    const std::uint64_t draw = std::uint64_t{words[2 * i]} << 32 | words[2 * i + 1];
    std::swap(order[i], order[kernels::mul_hi(draw, std::uint64_t{i + 1})]);
  }
  Values shuffled;
  shuffled.reserve(values.size());
  for (const std::size_t block : order) {
    const auto rest = std::span(values).subspan(block * block_length);
    shuffled.insert(shuffled.end(), rest.begin(),
                    rest.begin() + std::min(block_length, rest.size()));
  }
  return shuffled;
}

/// Alternates between giving a series the original's Fourier amplitudes and giving it the
/// original's values, rank by rank.
class Iaaft {
 public:
  explicit Iaaft(const Values& original) : sorted_(original) {
    std::ranges::sort(sorted_);
    // Transforms see values of about 1 around zero, so that they neither overflow nor lose a small
    // signal to a large offset.
    std::frexp(std::max(-sorted_.front(), sorted_.back()), &exponent_);
    centre_ = std::ldexp(sorted_[sorted_.size() / 2], -exponent_);

    Fourier fourier(original.size());
    std::vector<Fourier::Complex> spectrum(original.size());
    transform(original, fourier, spectrum);
    for (const Fourier::Complex& bin : spectrum) amplitudes_.push_back(std::abs(bin));
  }

  /// `series` is a shuffle of the original. It makes `max_iterations` of progress.
  void refine(Values& series, int max_iterations, runtime::Monitor& monitor) const {
    const std::size_t size = series.size();
    Fourier fourier(size);
    std::vector<Fourier::Complex> spectrum(size);
    std::vector<std::pair<double, std::size_t>> ranking(size);
    for (std::size_t i = 0; i < size; ++i) ranking[i].second = i;

    int left = max_iterations;
    for (bool has_changed = true; has_changed && left > 0; --left, monitor.advance(1)) {
      transform(series, fourier, spectrum);
      for (std::size_t k = 0; k < size; ++k) {
        const double amplitude = std::sqrt(std::norm(spectrum[k]));
        spectrum[k] = amplitude > 0 ? spectrum[k] * (amplitudes_[k] / amplitude) : amplitudes_[k];
      }
      monitor.poll();
      fourier.backward(spectrum);
      monitor.poll();

      for (auto& [value, position] : ranking) value = spectrum[position].real();
      std::ranges::sort(ranking);
      has_changed = false;
      for (std::size_t rank = 0; rank < size; ++rank) {
        has_changed |= std::exchange(series[ranking[rank].second], sorted_[rank]) != sorted_[rank];
      }
    }
    monitor.advance(left);
  }

 private:
  void transform(const Values& series, Fourier& fourier,
                 std::span<Fourier::Complex> spectrum) const {
    for (std::size_t i = 0; i < series.size(); ++i) {
      spectrum[i] = std::ldexp(series[i], -exponent_) - centre_;
    }
    fourier.forward(spectrum);
  }

  Values sorted_;
  Values amplitudes_;
  int exponent_ = 0;
  double centre_ = 0;
};

/// Makes the surrogates of one series.
class Maker {
 public:
  Maker(SeriesView series, const SurrogateOptions& options)
      : options_(options), series_(series.to_float64()) {
    std::ranges::copy_if(series_, std::back_inserter(source_), is_finite);
    if (source_.empty()) {
      throw InvalidArgument("surrogates: the series has no finite value; give it at least one");
    }
    if (options.method == SurrogateMethod::block_shuffle) choose_block_length();
    if (options.method == SurrogateMethod::iaaft_differences) take_differences();
    if (options.method >= SurrogateMethod::iaaft && !source_.empty()) iaaft_.emplace(source_);
  }

  [[nodiscard]] Values make(std::uint64_t index, runtime::Monitor& monitor) const {
    random::Generator generator(random::Algorithm::philox,
                                {.seed = options_.seed,
                                 .offset = index << words_per_surrogate_log2,
                                 .ordering = random::Ordering::dynamic},
                                {.device = "cpu", .threads = 1});
    Values values = shuffle_blocks(source_, block_length_, generator);
    if (iaaft_) {
      iaaft_->refine(values, options_.max_iterations, monitor);
    } else {
      monitor.advance(options_.max_iterations);
    }
    if (options_.method == SurrogateMethod::iaaft_differences) {
      values.insert(values.begin(), first_);
      std::partial_sum(values.begin(), values.end(), values.begin());
      check_no_overflow(values);
    }

    Values result = series_;
    auto next = values.begin();
    for (double& value : result) {
      if (is_finite(value)) value = *next++;
    }
    return result;
  }

 private:
  static bool is_finite(double value) { return std::isfinite(value); }

  static void check_no_overflow(const Values& values) {
    if (std::ranges::all_of(values, is_finite)) return;
    throw InvalidArgument("surrogates: the series' steps overflow float64; scale it down");
  }

  void choose_block_length() {
    const std::int64_t size = std::ssize(source_);
    const std::int64_t length = options_.block_length.value_or(
        static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(size)))));
    if (length < 1 || length > size) {
      throw InvalidArgument(
          fmt::format("surrogates: block_length is {} but the series has {} values; use 1 to {}",
                      length, size, size));
    }
    block_length_ = length;
  }

  void take_differences() {
    first_ = source_.front();
    std::adjacent_difference(source_.begin(), source_.end(), source_.begin());
    source_.erase(source_.begin());
    check_no_overflow(source_);
  }

  SurrogateOptions options_;
  Values series_;
  /// What is rearranged: the finite values, or the steps between them.
  Values source_;
  double first_ = 0;
  std::size_t block_length_ = 1;
  std::optional<Iaaft> iaaft_;
};

Device cpu_of(const Device& device) {
  for (const Device& member : device.members()) {
    if (member.is_auto() || member.backend() == Backend::cpu) return member;
  }
  throw DeviceUnavailable(fmt::format(
      "surrogates: they cannot be made on {}; use the device cpu or auto", device.id()));
}

void check_arguments(std::int64_t size, std::int64_t count, const SurrogateOptions& options) {
  const std::int64_t room = Device("cpu").memory_bytes() / std::int64_t{sizeof(double)};
  // A vector and its allocation take as much as a few more values.
  const std::int64_t most = std::min(max_surrogates, room / (size + 6));
  if (count < 0 || count > most) {
    throw InvalidArgument(fmt::format(
        "surrogates: count is {}; use 0 to {}, which is what fits in memory", count, most));
  }
  if (options.method < SurrogateMethod::shuffle ||
      options.method > SurrogateMethod::iaaft_differences) {
    throw InvalidArgument(fmt::format("surrogates: there is no method {}; use a SurrogateMethod",
                                      static_cast<int>(options.method)));
  }
  if (options.max_iterations < 1) {
    throw InvalidArgument(
        fmt::format("surrogates: max_iterations is {}; use 1 or more", options.max_iterations));
  }
}

}  // namespace

std::vector<Values> surrogates(SeriesView series, std::int64_t count,
                               const SurrogateOptions& options, const Execution& execution) {
  check_arguments(series.size(), count, options);
  const Device device = cpu_of(execution.device);
  const Maker maker(series, options);
  std::vector<Values> results(count);
  runtime::Monitor monitor("surrogates", execution,
                           static_cast<double>(count) * options.max_iterations);
  runtime::run_in_arena(device, execution.threads, [&] {
    runtime::for_each_piece(count, 1, [&](std::int64_t index, std::int64_t) {
      results[index] = maker.make(index, monitor);
    });
  });
  monitor.finish();
  return results;
}

Values surrogate(SeriesView series, const SurrogateOptions& options, const Execution& execution) {
  return std::move(surrogates(series, 1, options, execution).front());
}

}  // namespace kalta
