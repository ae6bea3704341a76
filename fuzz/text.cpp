// Text or JSON, read whole and as a stream. A reader may refuse it, but do nothing else.

#include "check_table.hpp"
#include "kalta/error.hpp"
#include "kalta/table_stream.hpp"
#include "table/many_files.hpp"

namespace {

// The last byte turns options on, so that the fuzzer reaches the rules behind them.
kalta::ReadOptions options_for(unsigned bits) {
  kalta::ReadOptions options{.all_readings = (bits & 1) != 0};
  if (bits < 0x80) return options;
  if ((bits & 2) != 0) options.header_row = bits >> 5 & 3;
  if ((bits & 4) != 0) options.id_column = "1";
  if ((bits & 8) != 0) options.time_column = "0";
  if ((bits & 16) != 0) options.to = (bits & 32) != 0 ? "2024-02" : "90";
  return options;
}

// Two texts that a form feed parts are read as two files.
void read_files(const std::string& text, const kalta::ReadOptions& options) {
  const std::size_t middle = text.find('\f');
  if (middle == std::string::npos) return check_table(kalta::parse_table(text, options));
  const kalta::Execution execution;
  const kalta::tables::ReadJob job{options, execution};
  std::vector<kalta::tables::Part> parts;
  for (const std::string& own : {text.substr(0, middle), text.substr(middle + 1)}) {
    const std::string name = "part" + std::to_string(parts.size());
    parts.push_back(std::move(read_parts(kalta::tables::Bytes::of_text(own), name, job).front()));
  }
  check_table(join_parts(std::move(parts), job));
}

// A stream needs 100 lines to start, and is more lenient after them.
void read_stream(const std::string& text, const kalta::ReadOptions& options) {
  kalta::TableStream stream(options);
  for (const std::string& piece :
       {text.substr(0, text.size() / 2) + std::string(100, '\n'), text}) {
    if (const auto rows = stream.append(piece)) check_table(*rows);
  }
  check_table(stream.finish());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  const kalta::ReadOptions options =
      options_for(size > 0 ? static_cast<unsigned char>(text.back()) : 0);
  try {
    read_files(text, options);
    read_stream(text, options);
  } catch (const kalta::InvalidArgument&) {
    return 0;
  }
  return 0;
}
