#include "distances/channels.hpp"

#include "core/arithmetic.hpp"
#include "core/operation.hpp"
#include "core/samples.hpp"

namespace kalta::distances {

Interleaved::Interleaved(std::string_view operation, const BatchView& rows, std::int64_t channels)
    : view_(rows) {
  const detail::Operation checks{operation};
  checks.require_at_least("channels", channels, 1);
  if (channels == 1) return;
  if (rows.size() % channels != 0)
    checks.refuse("there are {} rows; use {} for each series", rows.size(), channels);
  copy_.values.resize(rows.total_length());
  for (std::int64_t first = 0; first < rows.size(); first += channels) {
    const BatchView own = rows.slice(first, first + channels);
    if (own.shortest() != own.longest()) {
      checks.refuse("the channels of series {} have from {} to {} points; use one length",
                    first / channels, own.shortest(), own.longest());
    }
    double* values = copy_.values.data() + copy_.starts.back();
    for (std::int64_t c = 0; c < channels; ++c) {
      detail::for_each_sample(own[c], [&](std::int64_t i, auto value) {
        values[i * channels + c] = static_cast<double>(value);
      });
    }
    copy_.starts.push_back(copy_.starts.back() + own.total_length());
  }
  view_ = copy_;
}

Matrix separated(Matrix rows, std::int64_t channels) {
  if (channels == 1) return rows;
  Matrix apart{rows.rows * channels, rows.columns / channels, rows.values};
  for (std::int64_t row = 0; row < apart.rows; ++row) {
    for (std::int64_t i = 0; i < apart.columns; ++i)
      apart.values[row * apart.columns + i] = rows(row / channels, i * channels + row % channels);
  }
  return apart;
}

std::int64_t standardize_channels(std::span<double> values, std::int64_t channels) {
  if (channels == 1) return detail::standardize(values) ? 1 : 0;
  std::vector<double> own(values.size() / channels);
  std::int64_t varying = 0;
  for (std::int64_t c = 0; c < channels; ++c) {
    for (std::size_t i = 0; i < own.size(); ++i) own[i] = values[i * channels + c];
    varying += detail::standardize(own) ? 1 : 0;
    for (std::size_t i = 0; i < own.size(); ++i) values[i * channels + c] = own[i];
  }
  return varying;
}

}  // namespace kalta::distances
