#include "random/curand_scramble.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kalta/random.hpp"
#include "runtime/shared_library.hpp"

namespace kalta::random {
namespace {

const char* setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

std::vector<std::string> usual_places() {
  const std::string name = "libcurand.so.10";
  std::vector<std::string> paths;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const char* root = setting(variable)) {
      for (const char* folder : {"/lib64/", "/lib/"}) paths.push_back(root + (folder + name));
    }
  }
  paths.insert(paths.end(), {name, "/usr/local/cuda/lib64/" + name, "/opt/cuda/lib64/" + name});
  return paths;
}

/// Sets `problem` if it finds no tables.
std::optional<CurandScramble> load(const std::string& path, std::string& problem) {
  runtime::SharedLibrary library(path);
  if (!library.failure().empty()) {
    problem = library.failure();
    return {};
  }
  // libkalta_curand may be installed under cuRAND's name, and would only call back here. It is
  // known by the type information of kalta::Error, which it brings along.
  if (library.find("_ZTIN5kalta5ErrorE") != nullptr) {
    problem = path + " is Kalta's own library";
    return {};
  }
  const auto directions = library.find<Status (*)(const std::uint64_t**, DirectionVectorSet)>(
      "curandGetDirectionVectors64");
  const auto constants =
      library.find<Status (*)(const std::uint64_t**)>("curandGetScrambleConstants64");
  CurandScramble tables{};
  if (directions == nullptr || constants == nullptr ||
      directions(&tables.directions, DirectionVectorSet::scrambled_joe_kuo_64) != Status::success ||
      constants(&tables.constants) != Status::success) {
    problem = path + " does not give cuRAND's tables";
    return {};
  }
  library.keep_open();
  return tables;
}

CurandScramble find() {
  const char* named = setting("KALTA_CURAND_LIBRARY");
  std::string problem;
  for (const std::string& path : named ? std::vector<std::string>{named} : usual_places()) {
    if (const auto tables = load(path, problem)) return *tables;
  }
  throw StatusError(Status::initialization_failed,
                    fmt::format("random: cuRAND's scramble needs NVIDIA's libcurand, but {}; set "
                                "KALTA_CURAND_LIBRARY to its path, or use Kalta's own scramble",
                                named ? problem : "there is none in CUDA's usual folders"));
}

}  // namespace

const CurandScramble& curand_scramble() {
  static const CurandScramble tables = find();
  return tables;
}

}  // namespace kalta::random
