#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kalta::tables {

/// Numbers the distinct cells of a column of text, in the order of their first rows.
class LabelColumn {
 public:
  /// Unless it must be kept, a long column of free text is forgotten, since it can name no series.
  explicit LabelColumn(bool must_keep = false) : must_keep_(must_keep) {}

  void add(std::string_view cell);
  void append(const LabelColumn& later);

  [[nodiscard]] bool is_forgotten() const { return is_forgotten_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] const std::vector<std::string>& distinct() const { return distinct_; }
  /// A row's place in distinct().
  [[nodiscard]] std::int32_t operator[](std::int64_t row) const {
    return places_.empty() ? 0 : places_[row];
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::int32_t place_of(std::string_view cell);
  void add_place(std::int32_t place);
  void forget_free_text();

  bool must_keep_;
  bool is_forgotten_ = false;
  std::int64_t rows_ = 0;
  std::unordered_map<std::string, std::int32_t, Hash, std::equal_to<>> known_;
  std::vector<std::string> distinct_;
  /// Empty while all rows have the first label.
  std::vector<std::int32_t> places_;
};

}  // namespace kalta::tables
