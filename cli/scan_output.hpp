#pragma once

#include <string>

#include "kalta/scan.hpp"
#include "kalta/table.hpp"

namespace kalta::cli {

/// The result of scanning the table's first column, for people. It leaves out the notes.
std::string scan_as_text(const ScanResult& result, const Table& table);

/// The same, with the notes, for programs.
std::string scan_as_json(const ScanResult& result, const Table& table);

inline const char* name_of(AnomalyKind kind) {
  return kind == AnomalyKind::shape ? "shape" : "level";
}

}  // namespace kalta::cli
