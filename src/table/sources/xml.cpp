#include "table/sources/xml.hpp"

#include <expat.h>
#include <fmt/core.h>

#include <exception>
#include <memory>
#include <new>

#include "kalta/error.hpp"

namespace kalta::tables {
namespace {

std::string_view local_name(std::string_view name) { return name.substr(name.rfind(':') + 1); }

struct XmlReading {
  const XmlHandlers& handlers;
  XML_Parser parser;
  std::string text;
  std::exception_ptr error;

  // No exception may pass through expat.
  template <class Call>
  static void guard(void* self, Call call) {
    auto& reading = *static_cast<XmlReading*>(self);
    try {
      if (!reading.error) call(reading);
    } catch (...) {
      reading.error = std::current_exception();
      XML_StopParser(reading.parser, XML_FALSE);
    }
  }

  static void on_start(void* self, const char* name, const char** attributes) {
    guard(self, [&](XmlReading& reading) {
      reading.text.clear();
      if (reading.handlers.on_start) reading.handlers.on_start({local_name(name), attributes});
    });
  }

  static void on_end(void* self, const char* name) {
    guard(self, [&](XmlReading& reading) {
      if (reading.handlers.on_end) reading.handlers.on_end(local_name(name), reading.text);
      reading.text.clear();
    });
  }

  static void on_text(void* self, const char* text, int size) {
    constexpr std::size_t longest_text = std::size_t{1} << 20;
    guard(self, [&](XmlReading& reading) {
      if (reading.text.append(text, size).size() > longest_text)
        throw InvalidArgument("a cell is over 1 MiB long; put each value in a cell of its own");
    });
  }
};

}  // namespace

std::string_view XmlElement::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == attribute) return pair[1];
  }
  return {};
}

void parse_xml(Bytes& bytes, const XmlHandlers& handlers) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr),
                                                                       XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  XmlReading reading{handlers, parser.get()};
  XML_SetUserData(parser.get(), &reading);
  XML_SetElementHandler(parser.get(), XmlReading::on_start, XmlReading::on_end);
  XML_SetCharacterDataHandler(parser.get(), XmlReading::on_text);
  for (bool is_last = false; !is_last;) {
    std::string piece;
    is_last = bytes.read(piece, std::size_t{1} << 18) == 0;
    if (XML_Parse(parser.get(), piece.data(), static_cast<int>(piece.size()), is_last) ==
        XML_STATUS_OK)
      continue;
    if (reading.error) std::rethrow_exception(reading.error);
    throw InvalidArgument(fmt::format("the workbook is damaged ({}); save it again",
                                      XML_ErrorString(XML_GetErrorCode(parser.get()))));
  }
}

}  // namespace kalta::tables
