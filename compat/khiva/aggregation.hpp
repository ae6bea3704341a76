#pragma once

#include "kalta/regularization.hpp"
#include "series.hpp"

namespace khiva {

using kalta::regularization::Aggregation;

/// What a khiva_aggregation stands for.
inline Aggregation aggregation_of(const int* code) {
  // clang-format off
  switch (deref(code, "aggregation_function")) {
    case KHIVA_MEDIAN: return Aggregation::median;
    case KHIVA_MIN: return Aggregation::minimum;
    case KHIVA_MAX: return Aggregation::maximum;
    case KHIVA_STDEV: return Aggregation::standard_deviation;
    case KHIVA_VAR: return Aggregation::variance;
    default: return Aggregation::mean;
  }
  // clang-format on
}

}  // namespace khiva
