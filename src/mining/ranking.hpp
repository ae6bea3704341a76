#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "kalta/matrix_profile.hpp"

namespace kalta::mining {

enum class Order { lowest_first, highest_first };

/// The positions of the finite keys up to `greatest`, sorted by key and then by position.
std::vector<std::int64_t> ranked(std::span<const double> keys, Order order,
                                 double greatest = std::numeric_limits<double>::max());

/// Remembers which windows are still free to be picked.
class Vacancies {
 public:
  explicit Vacancies(std::int64_t windows) : taken_(windows) {}

  [[nodiscard]] bool is_free(std::int64_t position) const { return !taken_[position]; }
  /// Takes the positions from `first` to `last`, as far as they exist.
  void take(std::int64_t first, std::int64_t last);

 private:
  std::vector<bool> taken_;
};

inline std::int64_t window_count(const MatrixProfile& profile) {
  return std::ssize(profile.distance) / profile.k;
}

/// Throws InvalidArgument if `top` is negative, or the profile's fields do not fit together.
void check_request(std::string_view operation, const MatrixProfile& profile, std::int64_t top);

}  // namespace kalta::mining
