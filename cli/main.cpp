#include <exception>
#include <new>

#include "command.hpp"
#include "interrupt.hpp"
#include "kalta/error.hpp"
#include "output.hpp"

namespace {

constexpr int failure = 1;
constexpr int bad_input = 2;

int report(std::string_view message, int status) {
  kalta::cli::print_message("kalta", message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    kalta::cli::handle_interrupts();
    return kalta::cli::dispatch(argc, argv);
  } catch (const kalta::InvalidArgument& error) {
    return report(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of memory; use a shorter series or a machine with more", failure);
  } catch (const std::exception& error) {
    return report(error.what(), failure);
  }
}
