#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>

// An input as a TOML tree, before its values are checked.
namespace halolab {

// Stands in place of the file's name for values from the command line.
inline constexpr std::string_view override_source = "--set";

toml::table parse_document(std::string_view text, const std::string& file);

// KEY=VALUE, with a dotted key. A value that is not TOML is a string.
void apply_override(toml::table& root, std::string_view assignment);

void add_defaults(toml::table& root);

std::string to_text(const toml::table& root);

}  // namespace halolab
