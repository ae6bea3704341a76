// Dynamic time warping. See compare.h for what must surround this file.
//
// Cell (i, j) of the table is the cost of pairing point i of the row with point j of the column,
// plus the least of the cells above, to the left and between those. A strip of strip_height rows
// stays in registers while it crosses the table, so only its last row goes through memory.

typedef struct Strip {
  /// With several channels, the costs of pairing them with the current column instead.
  Pack points[strip_height];
  /// The column before the current one, and the cell above that.
  Pack cells[strip_height];
  Pack corner;
} Strip;

KALTA_FN void pair_channels(Strip* strip, Work work, i64 top, i64 j, bool is_absolute) {
  const i64 channels = work.launch.channels;
  KALTA_GLOBAL const double* row = row_points(work, work.row);
  KALTA_UNROLL
  for (int r = 0; r < strip_height; ++r)
    strip->points[r] = pack_of(top + r < 0 ? (double)INFINITY : 0.0);
  for (i64 c = 0; c < channels; ++c) {
    const Pack value = pack_load(work.panel + (1 + j * channels + c) * work.width);
    KALTA_UNROLL
    for (int r = 0; r < strip_height; ++r) {
      const Pack gap = pack_of(row[max(top + r, (i64)0) * channels + c]) - value;
      strip->points[r] =
          is_absolute ? pack_abs(gap) + strip->points[r] : pack_fma(gap, gap, strip->points[r]);
    }
  }
}

/// Moves the strip on by a column, and returns its lowest cell. With `is_masked`, only the rows
/// from `first` to `last` are in the band.
KALTA_FN Pack step_strip(Strip* strip, Pack point, Pack above, bool is_absolute, bool has_channels,
                         bool is_masked, Pack first, Pack last) {
  Pack diagonal = strip->corner;
  strip->corner = above;
  KALTA_UNROLL
  for (int r = 0; r < strip_height; ++r) {
    const Pack gap = strip->points[r] - point;
    // The cell above comes last, since it is the one that is not ready yet.
    const Pack least = pack_min(pack_min(diagonal, strip->cells[r]), above);
    above = has_channels  ? strip->points[r] + least
            : is_absolute ? pack_abs(gap) + least
                          : pack_fma(gap, gap, least);
    if (is_masked) {
      above = pack_if_less(pack_of(r), first, pack_of(INFINITY), above);
      above = pack_if_less(last, pack_of(r), pack_of(INFINITY), above);
    }
    diagonal = strip->cells[r];
    strip->cells[r] = above;
  }
  return above;
}

/// Takes the scratch from row top - 1 of the table to the strip's last.
KALTA_FN void cross_table(Work work, i64 top, bool is_absolute, bool has_channels) {
  const i64 width = work.width;
  const i64 band = work.launch.band;
  const i64 length = work.row_extents[work.row].longest;
  const i64 bottom = top + strip_height - 1;
  const i64 zero = 0;

  // In the band, j - i runs from `low` to `high`, which depend on the lane's length. Some lane
  // needs each column from `begin` to `end`, and between the inner two every cell is in the band.
  const Pack excess = pack_load(work.panel) - pack_of(length);
  const Pack low = pack_min(excess, pack_of(0)) - pack_of(band);
  const Pack high = pack_max(excess, pack_of(0)) + pack_of(band);
  const i64 least_excess = work.extent.shortest - length;
  const i64 most_excess = work.extent.longest - length;
  const i64 begin = max(top + min(least_excess, zero) - band, zero);
  const i64 end = min(bottom + max(most_excess, zero) + band + 1, work.extent.longest);
  const i64 inner_begin = bottom + min(most_excess, zero) - band;
  const i64 inner_end = top + max(least_excess, zero) + band + 1;

  // The first strip sticks out above the table, where every cell is infinite but (-1, -1).
  KALTA_GLOBAL const double* row = row_points(work, work.row);
  Strip strip;
  KALTA_UNROLL
  for (int r = 0; r < strip_height; ++r) {
    strip.points[r] = pack_of(top + r < 0 ? (double)INFINITY : row[top + r]);
    strip.cells[r] = pack_of(top + r == -1 ? 0.0 : (double)INFINITY);
  }
  KALTA_GLOBAL double* edge = work.scratch + begin * width;
  KALTA_GLOBAL const double* column = work.panel + (1 + begin) * width;
  strip.corner = begin > 0 ? pack_load(edge - width) : pack_of(top == 0 ? 0.0 : (double)INFINITY);

  Pack next_point = pack_load(column);
  Pack next_above = pack_load(edge);
  for (i64 j = begin; j < end;) {
    const bool is_inner = j >= inner_begin && j < inner_end;
    const i64 stop = is_inner ? min(inner_end, end) : j + 1;
    const Pack first = pack_of(j - top) - high;
    const Pack last = pack_of(j - top) - low;
    // Loading a column ahead hides a GPU's wait for memory.
#define KALTA_STEP(is_masked)                                                                      \
  {                                                                                                \
    const Pack point = next_point;                                                                 \
    const Pack above = next_above;                                                                 \
    column += width;                                                                               \
    next_point = pack_load(column);                                                                \
    next_above = pack_load(edge + width);                                                          \
    if (has_channels) pair_channels(&strip, work, top, j, is_absolute);                            \
    pack_store(edge, step_strip(&strip, point, above, is_absolute, has_channels, is_masked, first, \
                                last));                                                            \
    edge += width;                                                                                 \
    ++j;                                                                                           \
  }
    if (is_inner) {
      while (j < stop) KALTA_STEP(false)
    } else {
      KALTA_STEP(true)
    }
#undef KALTA_STEP
  }
}

/// Writes the sum of the costs along the cheapest path. The scratch has the panel's longest length
/// plus 1.
KALTA_FN void warp_in_time(Work work, bool is_absolute, bool has_channels) {
  const i64 length = work.row_extents[work.row].longest;
  const i64 strips = (length + strip_height - 1) / strip_height;
  if (work.launch.pass_begin == 0) {
    for (i64 j = 0; j <= work.extent.longest; ++j) {
      pack_store(work.scratch + j * work.width, pack_of(INFINITY));
    }
  }
  const i64 end = min(work.launch.pass_end / strip_height, strips);
  for (i64 strip = work.launch.pass_begin / strip_height; strip < end; ++strip) {
    cross_table(work, length - (strips - strip) * strip_height, is_absolute, has_channels);
  }
  for (int lane = 0; lane < pack_size; ++lane) {
    work.out[lane] = work.scratch[((i64)work.panel[lane] - 1) * work.width + lane];
  }
}
