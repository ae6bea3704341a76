#include "command.hpp"
#include "input.hpp"
#include "inspection.hpp"
#include "output.hpp"

namespace kalta::cli {
namespace {

class InspectCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positionals("FILE", paths_, InputOptions::file_help).required();
    arguments.flag("--json", json_, "Write JSON instead of tables");
    input_.declare(arguments);
  }

  void run() override {
    ReadOptions options = input_.options();
    options.all_readings = true;
    const Inspection inspection = inspect(read_files(paths_, options, {}));
    print(json_ ? as_json(inspection) : as_text(inspection));
  }

 private:
  std::vector<std::string> paths_;
  bool json_ = false;
  InputOptions input_;
};

const Registration inspect_command("inspect", "Show what a file is read as, and why",
                                   std::make_unique<InspectCommand>());

}  // namespace
}  // namespace kalta::cli
