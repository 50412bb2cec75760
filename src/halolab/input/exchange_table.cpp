#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "halolab/input/spelling.hpp"
#include "halolab/input/steps.hpp"

namespace halolab {
namespace {

constexpr std::size_t most_own_modes = 32;
constexpr std::size_t longest_mode_name = 32;

// So that a name needs no quoting in a list of --modes, a table, a file's name or TOML.
bool is_plain_name(const std::string& text) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_allowed = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '_';
  };
  return !text.empty() && text.size() <= longest_mode_name && is_letter(text.front()) &&
         std::all_of(text.begin(), text.end(), is_allowed);
}

// A mode can be asked for in any letter case.
std::vector<std::string> normalised_names(const std::vector<ModeSpec>& modes) {
  std::vector<std::string> words;
  for (const ModeSpec& mode : modes) words.push_back(normalised(name(mode)));
  return words;
}

void add_own_modes(const Entry& table, std::vector<ModeSpec>& modes) {
  const std::vector<std::string> keys = table.keys();
  if (keys.size() > most_own_modes)
    table.refuse(fmt::format("can have at most {} patterns, not {}", most_own_modes, keys.size()));
  for (const std::string& key : keys) {
    if (!is_plain_name(key)) {
      table[key].refuse(fmt::format(
          "a mode's name must start with a letter, and be at most {} letters, digits, - and _",
          longest_mode_name));
    }
    const std::string word = normalised(key);
    if (word == "all") table[key].refuse("all stands for every mode; choose another name");
    if (const auto taken = normalised_names(modes);
        std::count(taken.begin(), taken.end(), word) > 0)
      table[key].refuse(fmt::format("there is a mode {} already; choose another name", word));
    modes.push_back(own_mode(key, read_steps(table[key]["steps"])));
  }
}

std::optional<double> read_patience(const Entry& entry) {
  if (entry.is_word("never")) return std::nullopt;
  constexpr std::string_view wanted = R"(seconds above 0, or "never")";
  const double seconds = entry.real(wanted);
  if (seconds <= 0) entry.expect(wanted);
  return seconds;
}

}  // namespace

ExchangeConfig read_exchange(const Entry& table) {
  ExchangeConfig result;
  add_own_modes(table["modes"], result.modes);
  ExchangeOptions& options = result.options;
  options.mode = result.modes[table["mode"].choice(normalised_names(result.modes))];
  options.packing = table["packing"].choice<Packing>();
  options.corners = table["corners"].choice<Corners>();
  if (options.corners == Corners::messages && !options.mode.sends_corners()) {
    table["corners"].refuse(fmt::format(
        R"(cannot be "messages", since mode {} sends none to the corners; use "auto" or "phases", )"
        "or give it steps for the corners",
        name(options.mode)));
  }
  options.gpu_aware = table["gpu_aware"].boolean_or_auto();
  table["wait"].choice({"auto", "block", "poll"});
  result.wait = from_name<mpi::Waiting>(normalised(table["wait"].text()));
  result.deadlock_after = read_patience(table["deadlock_after"]);
  return result;
}

}  // namespace halolab
