#include "kalta/multichannel.hpp"

#include "join/channel_reduction.hpp"
#include "mining/channel_order.hpp"

namespace kalta {
namespace {

constexpr detail::Operation multichannel_call{"multichannel_profile"};
constexpr std::int64_t most_channels = 1024;

MultichannelProfile join_channels(const std::vector<const BatchView*>& sides, std::int64_t window,
                                  const MultichannelOptions& options, const Execution& execution) {
  const std::int64_t channels = sides.front()->size();
  for (const BatchView* side : sides) {
    multichannel_call.require_channels(side == sides.front() ? "series" : "second series", *side);
    if (side->size() != channels) {
      multichannel_call.refuse(
          "the series has {} channels but the second has {}; use the same channels", channels,
          side->size());
    }
  }
  if (channels > most_channels) {
    multichannel_call.refuse(
        "there are {} channels of {} points; use at most {}, with a row for each", channels,
        sides.front()->longest(), most_channels);
  }
  join::Request request{.window = window,
                        .options = {.normalize = options.normalize,
                                    .exclusion = options.exclusion,
                                    .skip_constant = options.skip_constant,
                                    .checkpoint = options.checkpoint},
                        .operation = multichannel_call.name,
                        .channels = static_cast<std::size_t>(channels)};
  const std::vector<std::int64_t> order =
      mining::included_first(multichannel_call, channels, options.include);
  for (const BatchView* side : sides) {
    for (const std::int64_t channel : order) request.series.push_back((*side)[channel]);
  }
  request.validate();
  return {join::find_nearest_in_channels(
              request, {static_cast<std::int32_t>(options.include.size()), options.discords},
              execution),
          options.skip_constant, options.include, options.discords};
}

}  // namespace

MultichannelProfile multichannel_profile(const BatchView& channels, std::int64_t window,
                                         const MultichannelOptions& options,
                                         const Execution& execution) {
  return join_channels({&channels}, window, options, execution);
}

MultichannelProfile multichannel_profile(const BatchView& channels, std::int64_t window,
                                         const BatchView& others,
                                         const MultichannelOptions& options,
                                         const Execution& execution) {
  return join_channels({&channels, &others}, window, options, execution);
}

}  // namespace kalta
