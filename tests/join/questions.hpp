#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "join/hard_series.hpp"
#include "join/naive.hpp"
#include "join/nearest_reduction.hpp"

namespace kalta::testing {

inline constexpr double tolerance = 1e-6;

inline join::Outcome ask(const Question& question, const Execution& execution = {"cpu"},
                         const join::Tuning& tuning = {}) {
  std::vector<SeriesView> series{question.a};
  if (!question.b.empty()) series.emplace_back(question.b);
  return join::find_nearest({series, question.window, question.options, question.offset}, execution,
                            tuning);
}

inline ::testing::AssertionResult is_exact(const Question& question, const MatrixProfile& answer,
                                           const std::vector<std::int64_t>& rows = {}) {
  const Errors errors = judge(question, answer, rows);
  return ::testing::AssertionResult(errors.distance <= tolerance && errors.neighbor <= tolerance)
         << "distance error " << errors.distance << ", neighbor error " << errors.neighbor;
}

inline ::testing::AssertionResult same_bytes(const MatrixProfile& a, const MatrixProfile& b) {
  if (a.index.size() != b.index.size()) return ::testing::AssertionFailure() << "sizes differ";
  for (std::size_t i = 0; i < a.index.size(); ++i) {
    if (a.index[i] != b.index[i] || a.distance[i] != b.distance[i]) {
      return ::testing::AssertionFailure()
             << "row " << i << ": " << a.distance[i] << " at " << a.index[i] << ", and "
             << b.distance[i] << " at " << b.index[i];
    }
  }
  return ::testing::AssertionResult(a.left_index == b.left_index && a.right_index == b.right_index)
         << "left or right neighbors differ";
}

/// A hard series against itself, and its first part against the rest, by both distances.
inline std::vector<Question> questions_on(const HardCase& hard) {
  const Series& series = hard.series;
  const std::int64_t cut = std::ssize(series) * 2 / 5;
  const Series front(series.begin(), series.begin() + std::max(cut, hard.window + 50));
  const Series back(series.begin() + std::min(cut, std::ssize(series) - hard.window - 50),
                    series.end());
  std::vector<Question> questions;
  for (const bool normalize : {true, false}) {
    questions.push_back({series, hard.window, {}, {.normalize = normalize}});
    questions.push_back({back, hard.window, front, {.normalize = normalize}});
  }
  return questions;
}

/// A seeded mixture of faults, with any kind of join, distance, window and exclusion.
inline Question random_question(std::uint64_t seed) {
  Dice dice(seed);
  Question question;
  const std::int64_t size =
      dice.between(0, 3) == 0 ? dice.between(40, 200) : dice.between(200, 1800);
  question.a = faulty_series(size, dice);
  question.window =
      dice.between(3, std::min<std::int64_t>(size / 8, dice.between(0, 3) == 0 ? 200 : 40));
  if (dice.between(0, 2) == 0) {
    question.b = faulty_series(dice.between(8 * question.window, 1800), dice);
    // Shared stretches give the join exact and near matches.
    const std::int64_t shared = std::min(size, std::ssize(question.b)) / 4;
    std::copy_n(question.a.begin(), shared, question.b.end() - shared);
  }
  question.options.normalize = dice.between(0, 1) == 0;
  if (dice.between(0, 2) == 0) question.options.exclusion = dice.between(0, size / 2);
  return question;
}

/// The same, with several neighbors, and often with both directions kept.
inline Question richer_question(std::uint64_t seed) {
  Question question = random_question(seed);
  Dice dice(seed + 1000);
  question.options.k = dice.between(1, seed % 8 == 0 ? 60 : 5);
  question.options.skip_constant = seed % 4 == 1;
  if (question.b.empty()) {
    question.options.left_right = dice.between(0, 1) == 0;
  } else if (dice.between(0, 3) > 0) {
    question.offset = dice.between(-300, 300);
  }
  return question;
}

/// Each kind of fault in turn, far apart, in a long walk with noise; and the rows to judge: those
/// at both ends of each fault, and some elsewhere.
struct LongQuestion {
  Question question;
  std::vector<std::int64_t> rows;
};

inline LongQuestion long_question(std::int64_t size, bool normalize, int faults = 2 * fault_kinds) {
  Dice dice(7);
  constexpr std::int64_t window = 32;
  constexpr std::int64_t fault_length = 300;
  LongQuestion result{{dice.walk(size), window, {}, {.normalize = normalize}}};
  for (int fault = 0; fault < faults; ++fault) {
    const std::int64_t start = (fault + 1) * (size / (faults + 1));
    add_fault(result.question.a, fault % fault_kinds, start, fault_length, dice);
    for (std::int64_t k = -window - 4; k < 16; k += 2) {
      result.rows.insert(result.rows.end(), {start + k, start + fault_length + k + 1});
    }
    for (int k = 0; k < 20; ++k) result.rows.push_back(start + dice.between(0, 4 * fault_length));
  }
  result.rows.insert(result.rows.end(), {0, size - window});
  while (result.rows.size() < 2000) result.rows.push_back(dice.between(0, size - window));
  return result;
}

}  // namespace kalta::testing
