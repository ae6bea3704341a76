#include "scan/peer_groups.hpp"

#include <cctype>
#include <map>
#include <string>

#include "detect/consensus.hpp"

namespace kalta::scanning {

std::vector<std::vector<detect::Channel*>> peer_groups(Tracks& tracks) {
  constexpr std::size_t too_many_to_differ = 50;
  const auto family_of = [&](std::int64_t i) {
    const Channel& channel = tracks.sources[i].channel;
    std::string stem = channel.name;
    std::erase_if(stem, [](unsigned char c) { return std::isdigit(c) != 0; });
    return std::pair(channel.id ? channel.column : -1, stem);
  };
  std::map<std::pair<std::int64_t, std::string>, std::vector<detect::Channel*>> by_name;
  for (std::int64_t i = 0; i < tracks.size(); ++i)
    by_name[family_of(i)].push_back(&tracks.channels[i]);

  std::vector<std::vector<detect::Channel*>> groups;
  std::map<std::int64_t, std::vector<detect::Channel*>> others;
  for (auto& [family, members] : by_name) {
    if (members.size() >= detect::fewest_peers) {
      groups.push_back(std::move(members));
    } else {
      others[family.first].insert(others[family.first].end(), members.begin(), members.end());
    }
  }
  for (auto& [column, members] : others) {
    if (column >= 0 || members.size() >= too_many_to_differ) groups.push_back(std::move(members));
  }
  return groups;
}

}  // namespace kalta::scanning
