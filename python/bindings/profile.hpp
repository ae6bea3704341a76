#pragma once

#include "bindings.hpp"
#include "kalta/matrix_profile.hpp"

namespace kalta::python {

/// The fields of a kalta.MatrixProfile, whose arrays take over the memory of `profile`.
nb::dict fields_of(MatrixProfile&& profile);

/// A copy of a kalta.MatrixProfile.
MatrixProfile profile_of(nb::handle profile);

}  // namespace kalta::python
