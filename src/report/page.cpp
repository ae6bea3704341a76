#include "report/page.hpp"

#include "embedded/report_page.hpp"

namespace kalta::report {

std::string page_with(std::string_view json) {
  constexpr std::string_view placeholder = "KALTA_DATA";
  const std::size_t place = embedded::report_page.find(placeholder);
  std::string page(embedded::report_page.substr(0, place));
  // In JSON a "<" can only be in a string, where its escape keeps it from ending the element.
  for (const char& c : json) page += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return page.append(embedded::report_page.substr(place + placeholder.size()));
}

}  // namespace kalta::report
