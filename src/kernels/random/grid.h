#pragma once

// How a job is shared among the teams of a CUDA or OpenCL launch.

#include "kernels/random/job.h"

KALTA_RANDOM_BEGIN

enum {
  /// A team's MTGP32 words circle through a ring, once in this many steps.
  MTGP_STEPS = 4,
  MTGP_RING = MTGP_STEPS * MTGP_TURN,
  MTGP_TEAM_WORDS = MTGP_RING + MTGP_PARAMETER_WORDS,
  /// MT19937 lanes lie in quads, each word of a quad's lanes together. 32 threads serve a quad.
  MT_QUAD_WORDS = 4 * MT_STATE_WORDS,
  MT_TEAM_QUADS = 2,
  /// A team makes 2^SOBOL_TILE_BITS points at once.
  SOBOL_TILE_BITS = 11
};

/// Long work is cut into stretches that run side by side: a lane's items, reached by a jump, or a
/// dimension's tiles.
typedef struct {
  /// In items or tiles.
  u32 stretch;
  /// The teams across one stretch of all lanes, or along one dimension.
  u32 teams_across;
  /// Whether items are whole and may be stored as vectors.
  u32 is_aligned;
} Grid;

#define KALTA_TEAM_SIZE(family) ((family) == MT19937 ? 32 * MT_TEAM_QUADS : 256)

#define KALTA_TEAM_WORDS(family) \
  ((family) == MT19937 ? MT_TEAM_QUADS * MT_QUAD_WORDS : (family) == MTGP32 ? MTGP_TEAM_WORDS : 1)

KALTA_RANDOM_END
