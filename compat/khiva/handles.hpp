#pragma once

// A handle is a number that is never used twice, not an address. So a freed or foreign one is
// recognised without being read, and a call keeps its inputs alive while another thread frees them.

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "array.hpp"

namespace khiva {

using SharedArray = std::shared_ptr<const Array>;

/// The array of the handle in `slot`. `name` is the argument's, for the message.
SharedArray borrow(const khiva_array* slot, std::string_view name = "array");

/// Puts a new handle in each slot, or fails and changes none.
void publish(std::span<Array> arrays, std::span<khiva_array* const> slots);

/// Makes the handle in `slot` stand for another array.
void replace(const khiva_array* slot, Array array);

void release(const khiva_array* slot);

}  // namespace khiva
