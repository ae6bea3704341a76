#include "backend/cpu/topology.hpp"

#include <filesystem>
#include <fstream>

namespace kalta::cpu {
namespace {

namespace fs = std::filesystem;

std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

}  // namespace

std::string domain_label(int processor, AffinityDomain domain) {
  const fs::path folder = "/sys/devices/system/cpu/cpu" + std::to_string(processor);
  std::error_code absent;
  if (domain == AffinityDomain::numa) {
    for (const fs::path& entry : fs::directory_iterator(folder, absent)) {
      if (entry.filename().string().starts_with("node")) return entry.filename();
    }
    return {};
  }
  const int level = 1 + static_cast<int>(AffinityDomain::l1_cache) - static_cast<int>(domain);
  for (const fs::path& cache : fs::directory_iterator(folder / "cache", absent)) {
    if (first_word(cache / "level") == std::to_string(level) &&
        first_word(cache / "type") != "Instruction") {
      return first_word(cache / "shared_cpu_list");
    }
  }
  return {};
}

}  // namespace kalta::cpu
