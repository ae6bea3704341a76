#pragma once

#include <string_view>

#include "kalta/export.hpp"

namespace kalta {

enum class AnomalyKind {
  shape,      ///< The values follow an unusual course.
  level,      ///< They are unusually high or low.
  spike,      ///< The same, for up to four samples.
  noise,      ///< They scatter more than usual.
  stuck,      ///< They stay at one value.
  outage,     ///< They stay at zero, or under their usual range.
  saturated,  ///< They stay at the top of their usual range, or over it.
  missing,    ///< There are none.
  relation,   ///< They do not follow the other channels as they usually do.
  peers,      ///< They differ from those of similar series throughout.
  pattern,    ///< They follow a pattern that a watch was given.
};

/// Its name, such as "shape".
KALTA_API std::string_view to_string(AnomalyKind kind);

}  // namespace kalta
