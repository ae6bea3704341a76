#include "kalta/version.hpp"

namespace kalta {

std::string_view version() noexcept { return KALTA_VERSION; }

}  // namespace kalta
