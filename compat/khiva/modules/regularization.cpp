#include "aggregation.hpp"

using namespace khiva;

void group_by(const khiva_array* table, const int* aggregation_function, const int* n_columns_key,
              const int* n_columns_value, khiva_array* result, KHIVA_STATUS) {
  KHIVA_CALL.give(result, [&] {
    const Series columns(table, "table", 2);
    const Aggregation aggregation = aggregation_of(aggregation_function);
    const std::int64_t keys = whole(n_columns_key, "n_columns_key", 1, columns.count() - 1);
    const std::int64_t width = whole(n_columns_value, "n_columns_value", 1, columns.count() - keys);
    const kalta::regularization::Groups groups = kalta::regularization::group_by(
        columns.batch().slice(0, keys), columns.batch().slice(keys, keys + width), aggregation);

    Values values;
    for (std::int64_t column = 0; column < width; ++column) {
      for (std::int64_t row = 0; row < columns.length(); ++row) {
        // A NaN key equals nothing, so it is a run of its own and has no rows.
        const std::int64_t group = groups.labels[row];
        if (group >= 0 && row > 0 && group == groups.labels[row - 1]) continue;
        values.push_back(group < 0 ? not_a_number : groups.values(column, group));
      }
    }
    const Dims dims(std::ssize(values) / width, width);
    const bool picks = aggregation == Aggregation::minimum || aggregation == Aggregation::maximum;
    return exactly(picks ? columns.type() : columns.real_type(), dims, values);
  });
}
