#include "table/sources/workbook.hpp"

#include <map>

#include "runtime/memory.hpp"
#include "table/sources/archive.hpp"
#include "table/sources/xml.hpp"
#include "table/text.hpp"

namespace kalta::tables {
namespace {

using Shown = Workbook::Shown;

// Quoted text, escaped letters and brackets such as [Red] are no part of a date. [h] is.
Shown shown_by_code(std::string_view code) {
  std::string letters;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const char c = code[i];
    const bool is_elapsed = c == '[' && code.substr(i + 1).find_first_of("hHmMsS") == 0;
    if (c == '"' || (c == '[' && !is_elapsed)) {
      i = std::min(code.find(c == '"' ? '"' : ']', i + 1), code.size());
    } else if (c == '\\' || c == '_' || c == '*') {
      ++i;
    } else {
      letters += lowercase(c);
    }
  }
  if (letters.find_first_of("yd") != std::string::npos) return Shown::date;
  if (letters.find_first_of("hs") != std::string::npos) return Shown::clock;
  return letters.find('m') != std::string::npos ? Shown::date : Shown::number;
}

Shown shown_by_built_in(std::int64_t id) {
  if ((id >= 18 && id <= 21) || id == 32 || id == 33 || (id >= 45 && id <= 47)) return Shown::clock;
  const bool is_date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
  return is_date ? Shown::date : Shown::number;
}

std::vector<Shown> read_styles(Bytes& bytes) {
  std::vector<Shown> styles;
  std::map<std::int64_t, Shown> custom;
  bool is_in_cell_formats = false;
  parse_xml(bytes, {[&](const XmlElement& element) {
                      const std::int64_t id = whole_number(element["numFmtId"]).value_or(0);
                      if (element.name == "numFmt")
                        custom.emplace(id, shown_by_code(element["formatCode"]));
                      if (element.name == "cellXfs") is_in_cell_formats = true;
                      if (element.name == "xf" && is_in_cell_formats)
                        styles.push_back(custom.contains(id) ? custom[id] : shown_by_built_in(id));
                    },
                    [&](std::string_view name, std::string_view) {
                      is_in_cell_formats &= name != "cellXfs";
                    }});
  return styles;
}

// A string may come in runs, followed by its pronunciation.
std::vector<std::string> read_strings(Bytes& bytes) {
  runtime::require_host_memory("reading", 8.0 * bytes.size().value_or(0), "split the file");
  std::vector<std::string> strings;
  bool is_phonetic = false;
  parse_xml(bytes, {[&](const XmlElement& element) {
                      if (element.name == "si") strings.emplace_back();
                      if (element.name == "si" || element.name == "rPh")
                        is_phonetic = element.name == "rPh";
                    },
                    [&](std::string_view name, std::string_view text) {
                      if (name == "t" && !is_phonetic && !strings.empty()) strings.back() += text;
                    }});
  return strings;
}

}  // namespace

Workbook::Workbook(const std::string& zip) {
  std::map<std::string, std::size_t> sizes;
  std::map<std::string, std::string> targets;
  const auto on_sheet = [&](const XmlElement& element) {
    if (element.name == "workbookPr")
      counts_from_1904 = is_one_of(element["date1904"], {"1", "true"});
    if (element.name != "sheet") return;
    sheets.push_back({std::string(element["name"]), std::string(element["id"]), 0,
                      is_one_of(element["state"], {"hidden", "veryHidden"})});
  };
  const auto on_link = [&](const XmlElement& element) {
    std::string_view target = element["Target"];
    const bool is_absolute = consume(target, "/");
    if (element["Type"].ends_with("/worksheet"))
      targets.emplace(element["Id"], (is_absolute ? "" : "xl/") + std::string(target));
  };
  Archive archive(zip);
  while (std::optional<Archive::Member> member = archive.next()) {
    const std::string name = lowercase(member->name);
    sizes[member->name] = member->bytes.size().value_or(0);
    if (name == "xl/workbook.xml") parse_xml(member->bytes, {on_sheet});
    if (name == "xl/_rels/workbook.xml.rels") parse_xml(member->bytes, {on_link});
    if (name == "xl/styles.xml") styles = read_styles(member->bytes);
    if (name == "xl/sharedstrings.xml") strings = read_strings(member->bytes);
  }
  for (Sheet& sheet : sheets) {
    sheet.path = targets[sheet.path];
    sheet.size = sizes[sheet.path];
  }
  std::erase_if(sheets, [](const Sheet& sheet) { return sheet.path.empty(); });
}

}  // namespace kalta::tables
