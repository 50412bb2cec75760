#include "halolab/input/constants.hpp"

#include <fmt/core.h>

#include <set>
#include <string>

#include "halolab/input/expression.hpp"

namespace halolab {
namespace {

void define_constant(const Entry& table, const std::string& key, std::set<std::string>& begun,
                     Constants& constants) {
  if (constants.contains(key)) return;
  const Entry entry = table[key];
  if (!can_name_a_constant(key)) {
    entry.refuse(
        "a constant's name is a letter and then letters, digits or _, and is not x, y, pi or a "
        "function");
  }
  if (!begun.insert(key).second) entry.refuse("is defined in terms of itself");
  if (entry.is_text()) {
    for (const std::string& used : entry.blamed_for([&] { return free_names(entry.text()); })) {
      if (table[used]) define_constant(table, used, begun, constants);
    }
  }
  const double value = entry.real("a number, or an expression without x and y");
  constants[key] = value;
}

}  // namespace

void read_constants(const Entry& table, Constants& constants) {
  const auto keys = table.keys();
  if (keys.size() > max_constants) {
    table.refuse(fmt::format("can have at most {} names, not {}", max_constants, keys.size()));
  }
  std::set<std::string> begun;
  for (const std::string& key : keys) define_constant(table, key, begun, constants);
}

}  // namespace halolab
