#pragma once

#include "kernels/prelude.h"

KALTA_BEGIN

#if defined(KALTA_HOST)
/// Polls the job that this thread is working on, and so throws after a stop request.
void poll_host_job();
#endif

/// A kernel calls it now and then in a loop whose time grows faster than its series.
KALTA_FN void poll_job(void) {
#if defined(KALTA_HOST)
  poll_host_job();
#endif
}

KALTA_END
