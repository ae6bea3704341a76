#include "boundary.hpp"

#include <algorithm>
#include <new>

#include "kalta/error.hpp"

namespace khiva {

void Call::check_slots(std::span<khiva_array* const> slots) {
  for (khiva_array* slot : slots) deref(slot, "the address for a result");
}

void Call::report_exception() const noexcept {
  const auto report = [&](khiva_error code, std::string_view reason) {
    if (error_code != nullptr) *error_code = code;
    if (error_message == nullptr) return;
    const std::span<char> buffer(error_message, KHIVA_ERROR_LENGTH);
    const std::string_view name = function;
    const std::string_view colon = ": ";
    // Kalta's messages begin with its own name for the operation, which may be the same.
    if (reason.starts_with(name) && reason.substr(name.size()).starts_with(colon)) {
      reason.remove_prefix(name.size() + colon.size());
    }
    write_text(name, buffer);
    write_text(colon, buffer.subspan(name.size()));
    write_text(reason, buffer.subspan(name.size() + colon.size()));
  };
  try {
    throw;
  } catch (const Failure& failure) {
    report(failure.code(), failure.what());
  } catch (const kalta::DeviceUnavailable& error) {
    report(KHIVA_ERROR_BACKEND, error.what());
  } catch (const kalta::InvalidArgument& error) {
    report(KHIVA_ERROR_ARGUMENT, error.what());
  } catch (const std::bad_alloc&) {
    report(KHIVA_ERROR_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    report(KHIVA_ERROR_INTERNAL, error.what());
  }
}

std::int64_t within(std::int64_t value, std::string_view name, std::int64_t least,
                    std::int64_t most) {
  if (value >= least && value <= most) return value;
  if (most < least) {
    fail(KHIVA_ERROR_SIZE, "the array is too small for any value of {}; use a larger one", name);
  }
  fail(KHIVA_ERROR_ARGUMENT, "{} is {}; use a value from {} to {}", name, value, least, most);
}

void write_text(std::string_view text, std::span<char> buffer) noexcept {
  std::size_t size = std::min(text.size(), buffer.size() - 1);
  const auto continues_a_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (size > 0 && size < text.size() && continues_a_character(text[size])) --size;
  buffer[text.copy(buffer.data(), size)] = '\0';
}

}  // namespace khiva
