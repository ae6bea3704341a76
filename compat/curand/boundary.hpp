#pragma once

// What the library's files share, above all the step from exceptions to status codes.

#include <new>

#define KALTA_CURAND_WITHOUT_CUDA_HEADERS
#include "curand.h"
#include "kalta/random.hpp"

namespace kalta::curand {

/// Ends a call with this status.
struct Refusal {
  curandStatus_t status;
};

inline void require(bool condition, curandStatus_t status) {
  if (!condition) throw Refusal{status};
}

template <class Call>
curandStatus_t guarded(Call call) noexcept {
  try {
    call();
    return CURAND_STATUS_SUCCESS;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const random::StatusError& error) {
    return static_cast<curandStatus_t>(error.status());
  } catch (const DeviceUnavailable&) {
    return CURAND_STATUS_INITIALIZATION_FAILED;
  } catch (const DeviceError&) {
    return CURAND_STATUS_LAUNCH_FAILURE;
  } catch (const std::bad_alloc&) {
    return CURAND_STATUS_ALLOCATION_FAILED;
  } catch (...) {
    return CURAND_STATUS_INTERNAL_ERROR;
  }
}

/// cuRAND's, since the caller expects its numbers, unless KALTA_CURAND_SCRAMBLE is "kalta".
random::Scramble chosen_scramble();

}  // namespace kalta::curand
