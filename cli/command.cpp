#include "command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>
#include <sstream>

#include "output.hpp"

namespace kalta::cli {
namespace {

struct Entry {
  std::string summary;
  std::unique_ptr<Command> command;
};

std::map<std::string, Entry>& registry() {
  static std::map<std::string, Entry> entries;
  return entries;
}

void refuse_unknown_command(const std::string& word) {
  if (word.starts_with('-') || registry().contains(word)) return;
  std::string names;
  for (const auto& [name, entry] : registry()) names += (names.empty() ? "" : ", ") + name;
  throw InvalidArgument(fmt::format("there is no command '{}'; use one of {}", word, names));
}

}  // namespace

Option Option::required() { return Option(option_->required()); }

Option Option::one_of(const std::vector<std::string>& choices) {
  return Option(option_->transform(CLI::IsMember(choices, CLI::ignore_case)));
}

Option Arguments::add(const std::string& names, const std::string& placeholder,
                      const std::string& help,
                      const std::function<void(const std::string&)>& store) {
  return Option(app_.add_option_function<std::string>(names, store, help)->type_name(placeholder));
}

Option Arguments::option(const std::string& names, const std::string& placeholder,
                         std::vector<std::string>& target, const std::string& help) {
  const auto store = [&target](const CLI::results_t& values) {
    target = values;
    return true;
  };
  return Option(app_.add_option(names, store, help)->type_name(placeholder)->take_all());
}

Option Arguments::positionals(const std::string& name, std::vector<std::string>& target,
                              const std::string& help) {
  const auto store = [&target](const CLI::results_t& values) {
    target = values;
    return true;
  };
  return Option(
      app_.add_option(name, store, help)->type_name("PATH")->expected(1, -1)->allow_extra_args());
}

void Arguments::flag(const std::string& names, bool& target, const std::string& help) {
  app_.add_flag(names, target, help);
}

std::function<Arguments::Given()> Arguments::recorder() const {
  return [options = app_.get_options()] {
    Given given;
    for (const CLI::Option* option : options) {
      if (option->get_lnames().empty()) continue;
      const bool is_flag = option->get_expected_min() == 0;
      for (const std::string& value : option->results())
        given.emplace_back("--" + option->get_lnames()[0],
                           is_flag ? std::nullopt : std::optional(value));
    }
    return given;
  };
}

Registration::Registration(const std::string& name, const std::string& summary,
                           std::unique_ptr<Command> command) {
  registry()[name] = {summary, std::move(command)};
}

int dispatch(int argc, const char* const* argv) {
  CLI::App app("Kalta finds what repeats and what is unusual in time series.", "kalta");
  app.set_version_flag("--version", "kalta " KALTA_VERSION);
  app.require_subcommand(1);
  for (auto& [name, entry] : registry()) {
    Arguments arguments(*app.add_subcommand(name, entry.summary));
    entry.command->declare(arguments);
  }

  if (argc > 1) refuse_unknown_command(argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    app.exit(request, help);
    print(help.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw InvalidArgument(fmt::format("{}; see kalta {}--help", error.what(),
                                      chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  Command& command = *registry().at(app.get_subcommands().front()->get_name()).command;
  command.run();
  return command.status();
}

}  // namespace kalta::cli
