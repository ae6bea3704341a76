#include "features/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "features/definitions.hpp"
#include "kalta/error.hpp"

namespace kalta::features {
namespace {

constexpr std::array<std::string_view, 3> set_names = {"minimal", "efficient", "comprehensive"};

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

Names items(std::string_view list) {
  const auto ends = split(list, "..");
  if (ends.size() == 1) {
    const auto parts = split(list, "|");
    return {parts.begin(), parts.end()};
  }
  Names numbers;
  for (int number = static_cast<int>(*parse_number(ends[0])); number <= *parse_number(ends[1]);
       ++number) {
    numbers.push_back(std::to_string(number));
  }
  return numbers;
}

Names usual_columns(const Definition& feature) {
  Names columns = {std::string(feature.name)};
  for (const Parameter& parameter : feature.parameters) {
    if (parameter.usual.empty()) continue;
    const Names values = items(parameter.usual);
    Names longer;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (std::size_t j = 0; j < values.size(); ++j) {
        if (feature.is_zipped && columns.size() > 1 && i != j) continue;
        longer.push_back(fmt::format("{}__{}_{}", columns[i], parameter.name, values[j]));
      }
    }
    columns = std::move(longer);
  }
  return columns;
}

const Definition* find_feature(std::string_view name) {
  const Definition* found = std::ranges::find(definition::all, name, &Definition::name);
  return found == std::end(definition::all) ? nullptr : found;
}

/// The feature whose name shares the most pairs of letters with `name`.
std::string_view nearest_feature(std::string_view name) {
  const auto likeness = [&](const Definition& feature) {
    double shared = 0;
    for (std::size_t i = 0; i + 1 < feature.name.size(); ++i) {
      shared += name.find(feature.name.substr(i, 2)) != std::string_view::npos;
    }
    return shared / static_cast<double>(name.size() + feature.name.size());
  };
  return std::ranges::max_element(definition::all, {}, likeness)->name;
}

bool equal_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return (x | 0x20) == (y | 0x20); });
}

std::optional<double> parse_value(const Domain& domain, std::string_view text) {
  if (domain.words.empty()) {
    const std::optional<double> value = parse_number(text);
    const bool fits = value && *value >= domain.lowest && *value <= domain.highest &&
                      (!domain.is_whole || *value == std::floor(*value));
    return fits ? value : std::nullopt;
  }
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
  }
  const auto words = split(domain.words, "|");
  for (std::size_t place = 0; place < words.size(); ++place) {
    if (equal_but_for_case(words[place], text)) return place;
  }
  return std::nullopt;
}

std::string describe(const Domain& domain) {
  std::string text;
  if (!domain.words.empty()) {
    for (const auto word : split(domain.words, "|"))
      text.append(text.empty() ? "one of " : ", ").append(word);
    return text;
  }
  text = domain.is_whole ? "a whole number" : "a number";
  if (std::isinf(domain.lowest)) return text;
  return fmt::format("{} from {} to {}", text, domain.lowest, domain.highest);
}

void set(Request& request, Slot slot, double value) {
  if (slot == Slot::selector) request.selector = static_cast<int>(value);
  if (slot == Slot::argument) request.argument = value;
  if (slot == Slot::a) request.a = value;
  if (slot == Slot::b) request.b = value;
}

}  // namespace

Names expand(std::string_view name) {
  if (const Definition* feature = find_feature(name)) return usual_columns(*feature);
  const auto* set = std::ranges::find(set_names, name);
  if (set == set_names.end()) return {std::string(name)};
  Names columns;
  for (const Definition& feature : definition::all) {
    if (feature.set > static_cast<Set>(set - set_names.begin())) continue;
    for (std::string& column : usual_columns(feature)) columns.push_back(std::move(column));
  }
  return columns;
}

Request parse_column(std::string_view operation, std::string_view name) {
  std::vector<std::string_view> parts = split(name, "__");
  const Definition* feature = find_feature(parts.front());
  if (feature == nullptr) {
    throw InvalidArgument(
        fmt::format("{}: there is no feature \"{}\"; use one such as {}, or the set minimal, "
                    "efficient or comprehensive",
                    operation, parts.front(), nearest_feature(parts.front())));
  }
  const auto refuse = [&](std::string_view fault, std::string_view part) {
    return InvalidArgument(fmt::format("{}: {} {} {}; write it like {}", operation, name, fault,
                                       part, usual_columns(*feature).front()));
  };

  Request request{feature->calculator, feature->selector};
  for (const Parameter& parameter : feature->parameters) {
    if (parameter.name.empty()) break;
    const std::string prefix = std::string(parameter.name) + '_';
    const auto part = std::find_if(parts.begin() + 1, parts.end(),
                                   [&](std::string_view each) { return each.starts_with(prefix); });
    std::string_view text = parameter.fallback;
    if (part != parts.end()) {
      text = part->substr(prefix.size());
      parts.erase(part);
    } else if (text.empty()) {
      throw refuse("lacks the parameter", parameter.name);
    }
    if (parameter.slot == Slot::nothing) continue;
    const std::optional<double> value = parse_value(parameter.domain, text);
    if (!value) {
      throw InvalidArgument(fmt::format("{}: {} of {} is {}; use {}", operation, parameter.name,
                                        feature->name, text, describe(parameter.domain)));
    }
    set(request, parameter.slot, *value);
  }
  if (parts.size() > 1) throw refuse("has the unknown or repeated parameter", parts[1]);
  if (request.calculator == kernels::calc_chunk_energy && request.b >= request.a) {
    throw InvalidArgument(fmt::format("{}: segment_focus is {} of {} segments; count them from 0",
                                      operation, request.b, request.a));
  }
  return request;
}

}  // namespace kalta::features
