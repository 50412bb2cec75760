#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reading words as people type them, and quoting them back.
namespace halolab {

std::string_view trimmed(std::string_view text);

// Trimmed, and in lower case.
std::string normalised(std::string_view text);

// In double quotes, on one line, and cut short if long.
std::string in_quotes(std::string_view text);

// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string> closest(std::string_view word,
                                   const std::vector<std::string>& candidates);

// `did you mean "a"?` if one is close, and otherwise `use one of a, b, c`.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

// In quotes and on one line, fit to be a key or a value.
std::string as_toml_string(std::string_view text);

}  // namespace halolab
