#pragma once

namespace kalta::cli {

/// Makes Ctrl-C, SIGTERM, SIGHUP and a closed pipe end the program at once, whatever it is doing or
/// waiting for. It first removes the unfinished output and the progress bar, then dies of the
/// signal, which is how a shell knows to stop a loop.
void handle_interrupts();

/// Names a file that an interrupt removes, of two at most. The text must stay where it is until it
/// is passed to keep_on_interrupt.
void remove_on_interrupt(const char* path);
void keep_on_interrupt(const char* path);

}  // namespace kalta::cli
