#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "kernels/sort.h"
#include "runtime/array.hpp"

namespace kalta::kernels {

void sort_on_host(const double* values, i64 size, double* sorted, double* order) {
  thread_local const hwy::Sorter sort;
  if (order == nullptr) {
    std::copy_n(values, size, sorted);
    sort(sorted, size, hwy::SortAscending());
    return;
  }
  // As unsigned integers, these keys are in the order of the values.
  constexpr u64 sign = u64{1} << 63;
  runtime::Array<hwy::uint128_t> pairs(size);
  for (i64 i = 0; i < size; ++i) {
    const u64 bits = as_ulong(values[i]);
    pairs[i].hi = bits ^ (sign | -(bits >> 63));
    pairs[i].lo = i;
  }
  sort(pairs.data(), size, hwy::SortAscending());
  for (i64 rank = 0; rank < size; ++rank) {
    sorted[rank] = values[pairs[rank].lo];
    order[rank] = as_double(pairs[rank].lo);
  }
}

}  // namespace kalta::kernels
