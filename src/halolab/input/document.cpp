#include "halolab/input/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/input/expression.hpp"
#include "halolab/input/keys.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    parts.push_back(trimmed(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return parts;
}

// toml++ recurses once for each part of a dotted key, without a limit. No expression has this many.
void check_depth(std::string_view line, const std::string& place) {
  const auto dots = static_cast<std::size_t>(std::count(line.begin(), line.end(), '.'));
  if (dots > max_expression_length && !line.starts_with('#')) {
    throw Error(Fault::input,
                fmt::format("{}: a line can have at most {} dots", place, max_expression_length));
  }
}

// The faults that a line hides from its author.
std::string_view unseen_fault(std::string_view line) {
  if (line.find('\r') != std::string_view::npos) return "; lines must end in LF or CRLF, not CR";
  const auto foreign = [](unsigned char c) { return c > 127; };
  return std::any_of(line.begin(), line.end(), foreign)
             ? "; look for curly quotes or a no-break space, and save the file as UTF-8"
             : "";
}

std::optional<toml::table> parse_override(const std::string& key, std::string_view value) {
  try {
    return toml::parse(fmt::format("{} = {}", key, value), override_source);
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

// Puts the value that lies `depth` tables deep in `from` at the same place in `to`. It is moved,
// because a copy would forget its source.
void merge(toml::table& from, toml::table& to, std::size_t depth) {
  for (auto&& item : from) {
    if (depth > 0 && to[item.first].is_table()) {
      merge(*item.second.as_table(), *to.get_as<toml::table>(item.first), depth - 1);
    } else {
      to.insert_or_assign(item.first, std::move(item.second));
    }
  }
}

void add_default(toml::table& table, const std::string& path, const std::string& value) {
  if (table.at_path(path)) return;
  toml::table parsed = toml::parse(path + " = " + value);
  merge(parsed, table, split(path, '.').size() - 1);
}

}  // namespace

std::string as_toml_string(std::string_view text) {
  std::ostringstream stream;
  const toml::value<std::string> node{std::string(text)};
  stream << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  return stream.str();
}

toml::table parse_document(std::string_view text, const std::string& file) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error(Fault::input, file + ": an input must be TOML text, saved as UTF-8");
  }
  const auto lines = split(text, '\n');
  for (std::size_t n = 0; n < lines.size(); ++n) {
    check_depth(lines[n], fmt::format("{}:{}", file, n + 1));
  }
  try {
    return toml::parse(text, std::string_view("file"));
  } catch (const toml::parse_error& error) {
    const std::size_t line = std::clamp<std::size_t>(error.source().begin.line, 1, lines.size());
    throw Error(Fault::input, fmt::format("{}:{}: not valid TOML: {}\n  the line is {}{}", file,
                                          line, error.description(), in_quotes(lines[line - 1]),
                                          unseen_fault(lines[line - 1])));
  }
}

void apply_override(toml::table& root, std::string_view assignment) {
  check_depth(assignment, std::string(override_source));
  const std::size_t equals = assignment.find('=');
  const auto keys = split(assignment.substr(0, equals), '.');
  const std::string_view value = trimmed(assignment.substr(equals + 1));

  std::string path;
  for (const std::string_view key : keys) path += (path.empty() ? "" : ".") + as_toml_string(key);
  // A second line could hold a second key, so a value of several lines is always a string.
  auto parsed =
      value.find('\n') == std::string_view::npos ? parse_override(path, value) : std::nullopt;
  if (!parsed) parsed = parse_override(path, as_toml_string(value));
  if (equals == std::string_view::npos || !parsed) {
    throw Error(Fault::input,
                fmt::format("--set {}: must be KEY=VALUE, as in solver.tolerance=1e-10",
                            in_quotes(assignment)));
  }
  merge(*parsed, root, keys.size() - 1);
}

void add_defaults(toml::table& root) {
  for (const InputKey& key : input_keys()) {
    // Its defaults alone would turn every input into a workload.
    const bool lacks_workload = key.path.starts_with("workload.") && !root.contains("workload");
    if (key.fallback.empty() || lacks_workload) continue;
    const std::size_t name = key.path.find(any_name);
    if (name == std::string::npos) {
      add_default(root, key.path, key.fallback);
    } else if (toml::table* named = root.at_path(key.path.substr(0, name - 1)).as_table()) {
      for (auto&& item : *named)
        add_default(*item.second.as_table(), key.path.substr(name + any_name.size() + 1),
                    key.fallback);
    }
  }
}

std::string to_text(const toml::table& root) {
  std::ostringstream text;
  text << toml::toml_formatter(root, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace halolab
