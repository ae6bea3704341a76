#pragma once

// A sketch is what page/drawing.js draws: single samples, or the extremes of equal cells.

#include <span>

#include "report/json.hpp"
#include "report/layout.hpp"

namespace kalta::report {

enum class Digits { all, few };

/// A chart over a span and the sample on either side, in about `most` numbers.
Json sketch_of(const Layout& layout, std::int64_t chart, Span span, std::int64_t most,
               Digits digits);

/// Values whose x is their position.
Json sketch_of(const Trace& trace, std::int64_t most);

/// A line to lay over that of `model`, which is as long: shifted and scaled to fit it if
/// `is_fitted`.
Json shape_of(std::span<const double> values, std::span<const double> model, bool is_fitted);

}  // namespace kalta::report
