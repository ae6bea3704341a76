#pragma once

namespace kalta::cli {

/// Makes Ctrl-C, SIGTERM, SIGHUP and a closed pipe end the program at once, whatever it is doing or
/// waiting for. It first removes the unfinished output and the progress bar, then dies of the
/// signal, which is how a shell knows to stop a loop.
void handle_interrupts();

/// Names the file that an interrupt removes, or none. The text must stay valid until the next call.
void remove_on_interrupt(const char* path);

}  // namespace kalta::cli
