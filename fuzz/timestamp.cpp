// Whatever reads as a time must be written in a form that reads as the same time.

#include "table/cells/timestamp.hpp"

#include <cstdlib>

#include "kalta/error.hpp"
#include "table/cells/time_column.hpp"

namespace {

kalta::Timeline timeline_of(const kalta::tables::Timestamp& stamp) {
  kalta::tables::TimeColumn column(stamp.date.has_value(), kalta::tables::Unit::line);
  column.add(stamp, "", 1);
  std::vector<std::string> notes;
  return stamp.date ? std::move(column).finish({}, notes)
                    : std::move(column).finish_alone("", notes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const auto stamp = kalta::tables::parse_timestamp({data, size});
  if (!stamp) return 0;
  try {
    const kalta::Timeline times = timeline_of(*stamp);
    if (times.nanoseconds.front() == kalta::tables::no_time) return 0;
    const auto again = kalta::tables::parse_timestamp(kalta::format_time(times, 0));
    if (times.has_dates && (!again || timeline_of(*again).nanoseconds != times.nanoseconds))
      std::abort();
  } catch (const kalta::InvalidArgument&) {
    return 0;
  }
  return 0;
}
