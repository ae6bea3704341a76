#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "kalta/scan.hpp"

namespace kalta::report {

using Json = nlohmann::ordered_json;

/// Any byte that is not UTF-8 is replaced.
inline std::string dumped(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// The rows, and their times if they have any.
Json located(const Stretch& rows, const Timeline& times);

Json scan_json(const ScanResult& result, const Table& table, const Table* baseline);

}  // namespace kalta::report
