#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halolab {

// Stands in a path for a name that the user chooses.
inline constexpr std::string_view any_name = "NAME";

struct InputKey {
  std::string path;      // dotted, as in "solver.tolerance"
  std::string fallback;  // the default, in TOML; empty if there is none, or it depends on others
};

// Every key of an input file, but for the names under [constants] and [data].
const std::vector<InputKey>& input_keys();

// The keys and tables directly inside a table; "" is the whole file. None if `table` is no table.
std::vector<std::string> keys_inside(std::string_view table);

// What to write in place of `key`, which that table does not have.
std::string advice_on_key(std::string_view table, std::string_view key);

}  // namespace halolab
