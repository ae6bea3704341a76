#pragma once

// Where on the page findings lie, and the small pictures of their cards.

#include "report/json.hpp"
#include "report/layout.hpp"

namespace kalta::report {

/// For page/findings.js. `baseline` is null without one.
Json drawn_findings(const Layout& layout, const ScanResult& result, const Table* baseline);

/// For page/matches.js.
Json drawn_resemblances(const Layout& layout, const Resemblances& found);

/// As rows_in_range reads it.
std::string range_text(const Layout& layout, const Passage& passage);

}  // namespace kalta::report
