#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>
#include <sstream>

#include "halolab/input/expression.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

void define_constant(const Entry& table, const std::string& key, std::set<std::string>& begun,
                     Constants& constants) {
  if (constants.contains(key)) return;
  const Entry entry = table[key];
  if (!is_free_name(key)) entry.refuse(fmt::format("a constant's name {}", naming_rule));
  if (!begun.insert(key).second) entry.refuse("is defined in terms of itself");
  if (entry.is_text()) {
    const auto names = blamed_on(entry.origin(), [&] { return free_names(entry.text()); });
    for (const std::string& used : names) {
      if (table[used]) define_constant(table, used, begun, constants);
    }
  }
  const double value = entry.real("a number, or an expression without x and y");
  constants[key] = value;
}

// Not every string is an expression, so this only splits them into words.
void collect_words(const Entry& entry, std::set<std::string>& words) {
  if (entry.is_table()) {
    for (const std::string& key : entry.keys()) collect_words(entry[key], words);
  } else if (entry.is_array()) {
    for (const Entry& element : entry.elements("")) collect_words(element, words);
  } else if (entry.is_text()) {
    std::string text = entry.text();
    std::replace_if(text.begin(), text.end(), std::not_fn(is_name_character), ' ');
    std::istringstream stream(text);
    for (std::string word; stream >> word;) words.insert(word);
  }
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

void refuse_idle_names(const Entry& root, std::string_view table,
                       const std::vector<std::string>& in_file) {
  if (root[table].keys().empty()) return;
  std::set<std::string> known(in_file.begin(), in_file.end());
  for (const std::string& key : root.keys()) {
    if (key != "data") collect_words(root[key], known);
  }
  for (const std::string& key : root["data"].keys()) {
    for (const char* number : {"select", "missing"})
      collect_words(root["data"][key][number], known);
  }
  for (const std::string& key : root[table].keys()) {
    if (known.contains(key)) continue;
    root[table][key].refuse("is not in the file, and no expression uses it" +
                            (in_file.empty() ? "" : "; " + suggestion(key, in_file)));
  }
}

}  // namespace halolab
