#pragma once

// The argument of the GPU kernels for one window against many. Arrays are offsets into one buffer.

#include "kernels/join/launch.h"

KALTA_BEGIN

struct RowLaunch {
  struct Metric metric;
  struct SideOffsets query;
  struct SideOffsets series;
  /// A launch takes the items from `first_item` up to `end_item`, one to a lane.
  i64 first_item;
  i64 end_item;
  /// The table has a row for each window of the query, and a column for each of the series' from
  /// `first_column` on.
  i64 first_column;
  i64 columns;
  i64 table;
  /// As large as the table.
  i64 spare;
  i64 column_least;
  i64 out;
  /// For MPdist: how far a step of the rolling minimum looks, and the rank to select.
  i64 reach;
  i64 rank;

  /// For warping: the query's values in their frame, and the edges of its envelope.
  i64 shape;
  i64 lower;
  i64 upper;
  i64 band;
  /// An i64 for each of `columns` windows to warp. `table` holds the last row of each.
  i64 starts;
  /// The rows of the warping table that a launch fills.
  i64 first_row;
  i64 end_row;
  double scale;
  double cutoff;
};

KALTA_END
