// Whatever reads as a time must be written in a form that reads as the same time.

#include "io/timestamp.hpp"

#include <cstdlib>

#include "io/time_column.hpp"
#include "kalta/error.hpp"

namespace {

kalta::Timeline timeline_of(const kalta::io::Timestamp& stamp) {
  kalta::io::TimeColumn column;
  column.add(stamp, 1);
  std::optional<kalta::DateOrder> order;
  std::vector<std::string> notes;
  return std::move(column).finish(order, notes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const auto stamp = kalta::io::parse_timestamp({data, size});
  if (!stamp) return 0;
  try {
    const kalta::Timeline times = timeline_of(*stamp);
    const auto again = kalta::io::parse_timestamp(kalta::format_time(times, 0));
    if (times.has_dates && (!again || timeline_of(*again).nanoseconds != times.nanoseconds))
      std::abort();
  } catch (const kalta::InvalidArgument&) {
    return 0;
  }
  return 0;
}
