#include "kalta/chains.hpp"

#include <algorithm>

#include "core/operation.hpp"

namespace kalta {
namespace {

void check_links(const detail::Operation& operation, const Links& profile) {
  if (profile.k < 1 || std::ssize(profile.left) < profile.k ||
      profile.left.size() != profile.right.size()) {
    operation.refuse("the profile has no left and right neighbors; compute it with left_right");
  }
}

std::int64_t windows_of(const Links& profile) { return std::ssize(profile.left) / profile.k; }

/// The window after `i` in its chain, or -1.
std::int64_t next_link(const Links& profile, std::int64_t i) {
  const std::int64_t j = profile.right[i * profile.k];
  return j > i && j < windows_of(profile) && profile.left[j * profile.k] == i ? j : -1;
}

Chain follow(const Links& profile, std::int64_t start) {
  Chain chain;
  for (std::int64_t i = start; i >= 0; i = next_link(profile, i)) chain.push_back(i);
  return chain;
}

}  // namespace

std::vector<Chain> chains(const Links& profile) {
  check_links({"chains"}, profile);
  std::vector<Chain> found;
  std::vector<bool> is_linked(windows_of(profile));
  for (std::int64_t i = 0; i < std::ssize(is_linked); ++i) {
    if (is_linked[i] || next_link(profile, i) < 0) continue;
    for (const std::int64_t link : found.emplace_back(follow(profile, i))) is_linked[link] = true;
  }
  std::ranges::stable_sort(found, std::greater{}, &Chain::size);
  return found;
}

Chain anchored_chain(const Links& profile, std::int64_t start) {
  const detail::Operation operation{"anchored_chain"};
  check_links(operation, profile);
  if (start < 0 || start >= windows_of(profile)) {
    operation.refuse("start is {}; use a window from 0 to {}", start, windows_of(profile) - 1);
  }
  return follow(profile, start);
}

}  // namespace kalta
