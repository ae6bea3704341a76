#include <array>
#include <utility>

#include "backend/cuda/random/launch.hpp"
#include "kernels/random/teams.h"

namespace kalta::random {
namespace {

using namespace kernels;
using namespace kernels::random;

template <Family family, Kind kind>
__global__ void __launch_bounds__(KALTA_TEAM_SIZE(family)) random_stream(const Launch launch) {
  __shared__ u32 team_words[KALTA_TEAM_WORDS(family)];
  const Work work{launch.job,
                  launch.grid,
                  static_cast<const u32*>(launch.state),
                  static_cast<u32*>(launch.next_state),
                  static_cast<const u32*>(launch.table),
                  static_cast<const double*>(launch.cells),
                  static_cast<u8*>(launch.out) + launch.first_byte,
                  team_words,
                  blockIdx.x,
                  threadIdx.x};
  run_team(family, kind, &work);
}

template <u32... i>
auto kernel_table(std::integer_sequence<u32, i...> /*entries*/) {
  return std::array{&random_stream<Family(i / KIND_COUNT), Kind(i % KIND_COUNT)>...};
}

}  // namespace

void launch_on_cuda(const Launch& launch, cudaStream_t stream) {
  static const auto table =
      kernel_table(std::make_integer_sequence<u32, u32{FAMILY_COUNT} * KIND_COUNT>());
  const auto kernel = table[static_cast<u32>(launch.family) * KIND_COUNT + launch.kind];
  kernel<<<launch.teams, KALTA_TEAM_SIZE(launch.family), 0, stream>>>(launch);
}

}  // namespace kalta::random
