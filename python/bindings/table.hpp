#pragma once

#include "bindings.hpp"
#include "kalta/table.hpp"

namespace kalta::python {

/// From a kalta.Table, which keeps the values alive.
Table table_of(nb::handle table);

}  // namespace kalta::python
