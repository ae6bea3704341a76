#include "progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <string_view>

namespace kalta::cli {
namespace {

constexpr double quiet_seconds = 0.3;
constexpr int widest_bar = 40;
constexpr int room_for_text = 28;

std::atomic<bool> showing = false;

void send(std::string_view text) noexcept {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

// A line that wrapped could not be redrawn.
int bar_width() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return widest_bar;
  return std::clamp(size.ws_col - room_for_text, 0, widest_bar);
}

std::string time_left(const Progress& progress) {
  if (progress.fraction <= 0) return "";
  const auto seconds =
      std::llround(std::ceil(progress.elapsed_seconds * (1 / progress.fraction - 1)));
  if (seconds < 60) return fmt::format("{} s left", seconds);
  if (seconds < 3600) return fmt::format("{} min {} s left", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min left", seconds / 3600, seconds / 60 % 60);
}

}  // namespace

void draw_progress_bar(const Progress& progress) {
  if (progress.fraction >= 1) return erase_progress_bar();
  if (progress.elapsed_seconds < quiet_seconds || isatty(STDERR_FILENO) == 0) return;
  const int width = bar_width();
  const auto filled = static_cast<int>(progress.fraction * width);
  showing = true;
  send(fmt::format("\r[{}{}] {:3}%  {}\x1b[K", std::string(filled, '#'),
                   std::string(width - filled, '-'), static_cast<int>(progress.fraction * 100),
                   time_left(progress)));
}

void erase_progress_bar() noexcept {
  if (showing.exchange(false)) send("\r\x1b[K");
}

}  // namespace kalta::cli
