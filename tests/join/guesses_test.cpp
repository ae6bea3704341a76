#include "join/guesses.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "join/questions.hpp"

namespace kalta::testing {
namespace {

constexpr std::int64_t long_window = 1024;
constexpr std::int64_t original = 1000;
constexpr std::int64_t copy = 5003;

Series walk_with_a_copy() {
  Series series = Dice(1).walk(8000);
  std::copy_n(series.begin() + original, 2 * long_window, series.begin() + copy);
  return series;
}

std::optional<std::int64_t> guessed_diagonal(const join::Request& request, std::size_t direction,
                                             std::int64_t row) {
  const Execution execution{"cpu"};
  const join::Join join = join::prepare_join(request);
  for (const auto& [rows, diagonal] : guess_diagonals(join.direction(direction), execution)) {
    if (row + kernels::LEAD_WINDOWS < rows.end) return diagonal;
  }
  return std::nullopt;
}

TEST(Guesses, LeadToACopyInEitherDirection) {
  const Series series = walk_with_a_copy();
  for (const bool left_right : {false, true}) {
    const join::Request request{{series}, long_window, {.left_right = left_right}};
    const auto later = guessed_diagonal(request, 0, original + 500).value_or(0);
    const auto earlier = guessed_diagonal(request, left_right ? 1 : 0, copy + 500).value_or(0);
    EXPECT_LE(std::abs(later - (copy - original)), 16);
    EXPECT_LE(std::abs(earlier + (copy - original)), 16);
  }
}

TEST(Guesses, AreNotMadeForShortWindows) {
  const Series series = walk_with_a_copy();
  EXPECT_FALSE(guessed_diagonal({{series}, 256}, 0, original));
}

TEST(Guesses, LeaveEveryKindOfJoinExact) {
  Dice dice(2);
  const Series a = faulty_series(1500, dice);
  const Series b = dice.walk(1300);
  for (const Question& question :
       {Question{a, 512, {}, {.k = 2, .left_right = true}},
        Question{a, 520, b, {.normalize = false, .exclusion = 37}, -101},
        Question{b, 600, {}, {.exclusion = 0}}, Question{b, 600, {}, {.exclusion = 690}}}) {
    EXPECT_TRUE(is_exact(question, ask(question).profile)) << "window " << question.window;
  }
}

}  // namespace
}  // namespace kalta::testing
