#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "kalta/error.hpp"

namespace kalta::detail {

/// The enumerator called `name`, given all their `names` in order. Throws InvalidArgument, calling
/// the argument `what`, if there is none.
template <class Enum>
Enum enumerator_named(std::string_view what, std::string_view name,
                      std::initializer_list<std::string_view> names) {
  std::string choices;
  int value = 0;
  for (const std::string_view choice : names) {
    if (choice == name) return static_cast<Enum>(value);
    choices.append(value++ == 0 ? "" : ", ").append(choice);
  }
  throw InvalidArgument(std::string(what) + " is '" + std::string(name) + "'; use one of " +
                        choices);
}

}  // namespace kalta::detail
