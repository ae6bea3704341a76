#pragma once

#include <charconv>
#include <concepts>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kalta/error.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace kalta::cli {

/// An option that has been declared, for refining in a chain of calls.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  /// Refuses any other value. Letter case does not matter.
  Option one_of(const std::vector<std::string>& choices);

 private:
  CLI::Option* option_;
};

/// Declares a command's arguments. It keeps CLI11, which is slow to compile, in one source file.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  /// An option such as "-w,--window", or a positional argument such as "FILE". `target` is a
  /// string, a number or an optional of one, and keeps its value if the option is absent.
  /// `placeholder` stands for the value in the help.
  template <class T>
  Option option(const std::string& names, const std::string& placeholder, T& target,
                const std::string& help) {
    return add(names, placeholder, help, [&target, names](const std::string& text) {
      parse(names.substr(names.rfind(',') + 1), text, target);
    });
  }

  /// An option that may be given several times.
  Option option(const std::string& names, const std::string& placeholder,
                std::vector<std::string>& target, const std::string& help);

  /// Any number of positional arguments.
  Option positionals(const std::string& name, std::vector<std::string>& target,
                     const std::string& help);

  void flag(const std::string& names, bool& target, const std::string& help);

  /// Options by their long names, with their values.
  using Given = std::vector<std::pair<std::string, std::optional<std::string>>>;
  /// During the run, it tells which of the options declared before it were given.
  [[nodiscard]] std::function<Given()> recorder() const;

  /// Converts the text of the option `name`, or throws InvalidArgument.
  static void parse(const std::string& /*name*/, const std::string& text, std::string& target) {
    target = text;
  }

  // CLI11's own conversion would read 010 as eight.
  template <class Number>
  static void parse(const std::string& name, const std::string& text, Number& target) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, target);
    if (error == std::errc{} && stop == end) return;
    std::string wanted = std::integral<Number> ? "a whole number" : "a number";
    if (std::unsigned_integral<Number> ||
        (std::integral<Number> && error == std::errc::result_out_of_range)) {
      wanted += " from " + std::to_string(std::numeric_limits<Number>::min()) + " to " +
                std::to_string(std::numeric_limits<Number>::max());
    }
    throw InvalidArgument(name + " is '" + text + "'; use " + wanted);
  }

  template <class T>
  static void parse(const std::string& name, const std::string& text, std::optional<T>& target) {
    parse(name, text, target.emplace());
  }

 private:
  Option add(const std::string& names, const std::string& placeholder, const std::string& help,
             const std::function<void(const std::string&)>& store);

  CLI::App& app_;
};

/// One command of the program, such as `kalta scan`.
class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Arguments& arguments) = 0;
  /// Throws InvalidArgument for bad input, which gives exit status 2. Anything else gives 1.
  virtual void run() = 0;
  /// The exit status after a run that threw nothing.
  [[nodiscard]] virtual int status() const { return 0; }
};

/// Adds a command to the program. Each file in commands/ defines one of these:
///
///     const Registration scan_command("scan", "Find anomalies", std::make_unique<Scan>());
struct Registration {
  Registration(const std::string& name, const std::string& summary,
               std::unique_ptr<Command> command);
};

/// Runs the command that the arguments name, or prints the help that they ask for. Returns the
/// exit status.
int dispatch(int argc, const char* const* argv);

}  // namespace kalta::cli
