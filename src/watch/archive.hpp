#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

/// A watch's state as bytes. Each class lists its members once, in `serialize`, for both
/// directions. Changing any such list changes the format, which then needs a new version and a
/// migration.
namespace kalta::watching {

static_assert(std::endian::native == std::endian::little);

[[noreturn]] void refuse_damaged_state();

template <class Derived>
class Archive {
 public:
  template <class... Values>
  void operator()(Values&... values) {
    (visit(values), ...);
  }

 private:
  template <class T>
  static constexpr bool is_plain =
      std::has_unique_object_representations_v<T> || std::is_floating_point_v<T>;

  Derived& self() { return static_cast<Derived&>(*this); }

  template <class T>
  void visit(T& value) {
    if constexpr (is_plain<T>) {
      self().bytes(&value, sizeof(T));
    } else {
      value.serialize(*this);
    }
  }

  template <class Sequence>
  void visit_sequence(Sequence& values) {
    using Value = typename Sequence::value_type;
    values.resize(self().count(values.size()));
    if constexpr (is_plain<Value>) {
      self().bytes(values.data(), values.size() * sizeof(Value));
    } else {
      for (Value& value : values) visit(value);
    }
  }

  void visit(std::string& text) { visit_sequence(text); }
  template <class T>
  void visit(std::vector<T>& values) {
    visit_sequence(values);
  }
  template <class T, std::size_t size>
  void visit(std::array<T, size>& values) {
    for (T& value : values) visit(value);
  }
  template <class T>
  void visit(std::optional<T>& value) {
    if (self().count(value ? 1 : 0) > 0) visit(value ? *value : value.emplace());
  }
  template <class T>
  void visit(std::shared_ptr<T>& value) {
    if (!value) value = std::make_shared<T>();
    visit(*value);
  }
};

class Saver : public Archive<Saver> {
 public:
  Saver();

  void bytes(const void* first, std::size_t size) {
    saved_.append(static_cast<const char*>(first), size);
  }
  std::uint64_t count(std::uint64_t size) {
    bytes(&size, sizeof(size));
    return size;
  }

  std::string finish() &&;

 private:
  std::string saved_;
};

class Loader : public Archive<Loader> {
 public:
  /// Throws InvalidArgument unless the bytes are whole, and of a version that it knows.
  explicit Loader(std::string_view saved);

  void bytes(void* first, std::size_t size) {
    if (size > rest_.size()) refuse_damaged_state();
    rest_.remove_prefix(rest_.copy(static_cast<char*>(first), size));
  }
  std::uint64_t count(std::uint64_t size) {
    bytes(&size, sizeof(size));
    if (size > rest_.size()) refuse_damaged_state();
    return size;
  }

 private:
  std::string_view rest_;
};

/// 16 hexadecimal digits that depend on the text alone.
std::string digest_of(std::string_view text);

}  // namespace kalta::watching
