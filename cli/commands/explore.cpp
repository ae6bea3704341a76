#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>

#include "command.hpp"
#include "compute.hpp"
#include "explore/explorer.hpp"
#include "input.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

void open_in_browser(std::string address) {
  std::string opener = "xdg-open";
  const std::array<char*, 3> words{opener.data(), address.data(), nullptr};
  posix_spawn_file_actions_t streams{};
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  // Ctrl-C here must not end a browser that this started.
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  if (posix_spawnp(nullptr, words[0], &streams, &attributes, words.data(), environ) != 0)
    print_message("note", "There is no xdg-open to start a browser; open the address yourself.");
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
}

class ExploreCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positionals("FILE", paths_, InputOptions::file_help).required();
    input_.declare(arguments);
    reading_options_ = arguments.recorder();
    arguments.option("--port", "N", port_, "The port on 127.0.0.1 (default: any that is free)");
    arguments.flag("--no-browser", no_browser_, "Only print the address");
    compute_.declare(arguments);
  }

  void run() override {
    const Execution execution = compute_.execution();
    LocalServer server(port_);
    ReadOptions reading = input_.options();
    reading.all_readings = true;
    const Table table = read_files(paths_, reading, execution);
    Explorer explorer(table, reading, {paths_, reading_options_()}, execution);
    print(server.address() + '\n');
    print_message("note", "Ctrl-C stops the server. Whoever has the address can see the data.");
    if (!no_browser_) open_in_browser(server.address());
    explorer.serve(server);
  }

 private:
  std::vector<std::string> paths_;
  int port_ = 0;
  bool no_browser_ = false;
  std::function<Arguments::Given()> reading_options_;
  InputOptions input_;
  ComputeOptions compute_;
};

const Registration explore_command("explore", "Look through files in a browser, and search them",
                                   std::make_unique<ExploreCommand>());

}  // namespace
}  // namespace kalta::cli
