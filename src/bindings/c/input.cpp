#include "input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "halolab/field/floating_point.hpp"
#include "halolab/input/labels/globe.hpp"
#include "halolab/input/load.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab::bindings {
namespace {

constexpr std::array keys_of_the_program{
    "equation.source", "equation.exact",          "solver.initial", "decomposition.distribute",
    "exchange.wait",   "exchange.deadlock_after", "output",         "checkpoint"};

constexpr std::string_view tile_offset_key = "decomposition.tile_offset";

// A name of the user's own may hold dots, so it reaches to the last one.
std::string toml_key(std::string_view key) {
  std::vector<std::string> quoted;
  for (std::string_view table;;) {
    const bool is_name =
        table == "regions" || table == "points" || table == "parts" || table == "modes";
    const std::size_t dot = is_name ? key.rfind('.') : key.find('.');
    table = key.substr(0, dot);
    quoted.push_back(as_toml_string(table));
    if (dot == std::string_view::npos) return fmt::format("{}", fmt::join(quoted, "."));
    key.remove_prefix(dot + 1);
  }
}

// Ranks with different keys would wait for each other in different places, or solve nonsense.
void require_same(const std::string& mine, const std::string& of_root, int rank) {
  if (mine == of_root) return;
  const auto same =
      std::mismatch(mine.begin(), mine.end(), of_root.begin(), of_root.end()).first - mine.begin();
  const std::size_t start = mine.rfind('\n', same - 1) + 1;
  const auto line_of = [&](const std::string& text) {
    return start < text.size() ? text.substr(start, text.find('\n', start) - start)
                               : "no more keys";
  };
  throw Error(Fault::input, fmt::format("all ranks must set the same keys alike, but for the cells "
                                        "of arrays: where rank 0 has {}, rank {} has {}",
                                        line_of(of_root), rank, line_of(mine)));
}

mpi::TileOffset tile_offset_of(const std::vector<double>& numbers) {
  const auto is_count = [](double number) {
    return number >= 0 && number <= max_cells_per_axis && number == std::floor(number);
  };
  if (numbers.size() == 2 && std::all_of(numbers.begin(), numbers.end(), is_count))
    return {static_cast<int>(numbers[0]), static_cast<int>(numbers[1])};
  throw Error(Fault::input, fmt::format("{}: must be a list of two whole numbers from 0, the cells "
                                        "before this rank's tile along x and y",
                                        tile_offset_key));
}

// Both are still in TOML's quotes.
bool is_same_word(const std::string& one, const std::string& other) {
  const auto word = [](const std::string& toml) {
    return normalised(std::string_view(toml).substr(1, toml.size() - 2));
  };
  return word(one) == word(other);
}

// The constants are those of FNV-1a. The shift lets a number's high bits reach the low ones.
std::uint64_t checksum_of(const labels::Positions& positions) {
  std::uint64_t sum = 0xcbf29ce484222325;
  const auto add = [&sum](std::uint64_t bits) {
    sum = (sum ^ bits) * 0x100000001b3;
    sum ^= sum >> 32;
  };
  for (const double value : positions.values) add(std::bit_cast<std::uint64_t>(value));
  for (const bool flag : {positions.single_precision, positions.counts_downward, positions.is_list})
    add(flag ? 1 : 0);
  return sum;
}

}  // namespace

void Input::set(const std::string& key, std::string toml) {
  for (const char* foreign : keys_of_the_program) {
    if (key.starts_with(foreign))
      throw Error(
          Fault::input,
          "is a key of the program alone; a solve takes its source and its guess as arguments");
  }
  if (key == tile_offset_key) {
    tile_offset_.emplace();  // which is no list of numbers, and will be refused on all ranks
    return;
  }
  erase(key);
  values_.emplace(key, std::move(toml));
}

void Input::erase(const std::string& key) {
  values_.erase(key);
  arrays_.by_name.erase(key);
  positions_.erase(key);
}

void Input::set_number(const std::string& key, double number) {
  set(key, fmt::format("{}", number));
}

void Input::set_text(const std::string& key, std::string_view text) {
  set(key, as_toml_string(text));
}

void Input::set_list(const std::string& key, std::span<const double> numbers) {
  if (key == tile_offset_key) {
    tile_offset_.emplace(numbers.begin(), numbers.end());
    return;
  }
  if (key == "grid.x_edges" || key == "grid.y_edges")
    return set_positions(key, {.values = {numbers.begin(), numbers.end()}, .is_list = true});
  if (!key.starts_with("boundary.")) return set(key, fmt::format("[{}]", fmt::join(numbers, ", ")));
  set_array(key, {const_cast<double*>(numbers.data()), sizeof(double), 1, numbers.size(),
                  numbers.size_bytes()});
}

void Input::set_texts(const std::string& key, const std::vector<std::string>& texts) {
  std::vector<std::string> quoted(texts.size());
  std::transform(texts.begin(), texts.end(), quoted.begin(), as_toml_string);
  set(key, fmt::format("[{}]", fmt::join(quoted, ", ")));
}

void Input::set_array(const std::string& key, const AnyArray& array) {
  using Given = GivenArrays::Given;
  const bool is_mask = key.starts_with("regions.") && key.ends_with(".where");
  const Given copy = is_mask ? Given(std::make_shared<const Mask>(array)) : Given(copy_of(array));
  set(key, fmt::format("{{ dataset = {} }}", as_toml_string(key)));
  arrays_.by_name.emplace(key, copy);
}

// They may be too many for TOML, so only a comment goes there, for the ranks to compare.
void Input::set_positions(const std::string& key, labels::Positions positions,
                          labels::Coordinate description) {
  set(key, fmt::format("{{ dataset = {} }} # {} numbers with the checksum {:x}",
                       as_toml_string(key), positions.values.size(), checksum_of(positions)));
  positions_.emplace(key, std::make_shared<const GivenPositions>(
                              GivenPositions{std::move(positions), std::move(description)}));
}

labels::Positions Input::positions_of(const StoredArray& array) const {
  const auto found = positions_.find(array.dataset);
  if (found == positions_.end())
    throw Error(Fault::input, "must be an expression in s, or a list of the edges");
  return found->second->positions;
}

void Input::require_degrees() const {
  for (const Along along : both_directions) {
    const auto found = positions_.find(fmt::format("grid.{}_edges", name(along)));
    if (found == positions_.end()) continue;
    blamed_on(found->first, [&] { labels::require_degrees(found->second->description, along); });
  }
}

// `coefficient` stands for both directions. It stays while y has no other k, and is then refused,
// since k along y would otherwise become 1 without a word.
void Input::erase_what_is_replaced(const Input& changes) {
  const auto exclude = [&](const std::string& one, const std::string& other) {
    if (changes.has(one)) erase(other);
    if (changes.has(other)) erase(one);
  };
  const std::string cells = "equation.coefficient";
  const std::string cells_y = "equation.coefficient_y";
  const std::string faces_x = "equation.face_coefficient_x";
  const std::string faces_y = "equation.face_coefficient_y";
  const bool has_k_along_y =
      has(cells_y) || has(faces_y) || changes.has(cells_y) || changes.has(faces_y);
  if (changes.has(faces_x) && has_k_along_y) erase(cells);
  if (changes.has(cells) && has(faces_x) && !changes.has(faces_x)) {
    erase(faces_x);
    erase(faces_y);
  }
  exclude(cells_y, faces_y);
  exclude("grid.x", "grid.x_edges");
  exclude("grid.y", "grid.y_edges");
  const auto geometry = changes.values_.find("grid.geometry");
  if (geometry != changes.values_.end() &&
      !is_same_word(geometry->second, as_toml_string(name(Coordinates::spherical))))
    erase("grid.radius");
}

// A value means another thing under another type: a wall at 300 K is no flux of 300.
Input Input::changed_by(const Input& changes) const {
  Input changed = *this;
  for (const auto& [key, type] : changes.values_) {
    if (!key.starts_with("boundary.") || !key.ends_with(".type")) continue;
    const std::string old_type =
        has(key) ? values_.at(key) : as_toml_string(name(WallInput{}.type));
    if (is_same_word(type, old_type)) continue;
    const std::string table = key.substr(0, key.rfind('.'));
    changed.erase(table + ".value");
    changed.erase(table + ".alpha");
  }
  changed.erase_what_is_replaced(changes);
  for (const auto& [key, value] : changes.values_) changed.set(key, value);
  changed.positions_.insert(changes.positions_.begin(), changes.positions_.end());
  changed.arrays_.by_name.insert(changes.arrays_.by_name.begin(), changes.arrays_.by_name.end());
  if (changes.tile_offset_) changed.tile_offset_ = changes.tile_offset_;
  return changed;
}

bool Input::has_only_forcing() const {
  return !tile_offset_ && std::all_of(values_.begin(), values_.end(), [](const auto& item) {
    const std::string& key = item.first;
    const bool holds_u = key.starts_with("boundary.") || key.starts_with("regions.");
    return (holds_u && key.ends_with(".value")) || key.starts_with("points.");
  });
}

bool Input::asks_for_same_tiles(const Input& other) const {
  const auto keys_of_tiles = [](std::map<std::string, std::string> values) {
    std::erase_if(values, [](const auto& item) {
      return item.first != "grid.cells" && !item.first.starts_with("decomposition.");
    });
    return values;
  };
  return tile_offset_ == other.tile_offset_ &&
         keys_of_tiles(values_) == keys_of_tiles(other.values_);
}

Config Input::config() const {
  const DefaultFloatingPoint arithmetic(DefaultFloatingPoint::this_thread);
  std::string text = "output.file = ''\ndecomposition.distribute = 'local'\n";
  for (const auto& [key, value] : values_) text += fmt::format("{} = {}\n", toml_key(key), value);
  std::string of_root = text;
  comm().broadcast(of_root);
  Config config;
  mpi::agree(comm(), [&] {
    require_same(text, of_root, comm().rank());
    config = parse_config(text, /*file=*/{}, {},
                          [this](const StoredArray& array) { return positions_of(array); });
    if (config.coordinates == Coordinates::spherical) require_degrees();
  });
  return config;
}

Decomposition Input::tiles(const Config& config) const {
  std::optional<mpi::TileOffset> offset;
  mpi::agree(comm(), [&] {
    if (tile_offset_) offset = tile_offset_of(*tile_offset_);
  });
  return decompose_for_caller(comm(), config.grid, config.boundaries, config.decomposition, offset);
}

}  // namespace halolab::bindings
