#include "halolab/input/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "halolab/input/expression.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

labels::Options read_array_options(const Entry& table) {
  labels::Options options;
  if (table["axes"]) options.axes = table["axes"].choice<labels::AxisOrder>();
  if (table["coordinates"])
    options.checks_coordinates = table["coordinates"].choice({"check", "ignore"}) == 0;
  const Entry select = table["select"];
  if (select && !select.is_table()) select.expect("a table of indices such as { time = 0 }");
  for (const std::string& key : select.keys())
    options.select[key] = select[key].integer(-max_cells_per_axis, max_cells_per_axis);
  return options;
}

}  // namespace

StoredArray read_stored_array(const Entry& table, const std::vector<std::string>& keys,
                              const Config& config) {
  for (const std::string& key : table.keys()) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      table[key].refuse("unknown key; " + suggestion(key, keys));
    }
  }
  StoredArray array;
  if (!config.file.empty()) {
    const std::filesystem::path given = read_path(table["file"]);
    if (given.empty()) table["file"].expect("the name of an HDF5 file");
    array.file = config.file.parent_path() / given;
    table.set("file", std::filesystem::absolute(array.file).string());
  } else if (table["file"]) {
    table.refuse("only the program reads data files; give the array itself");
  }
  if (!table["dataset"]) {
    table["dataset"].expect(
        fmt::format("the name of a dataset in the file; {}", advice_on_other_formats));
  }
  array.dataset = table["dataset"].text();
  array.options = read_array_options(table);
  if (table["missing"]) array.missing = table["missing"].real("a finite number");
  return array;
}

int read_count(const Entry& entry) {
  return static_cast<int>(entry.integer(1, max_cells_per_axis));
}

std::filesystem::path read_path(const Entry& entry) {
  const std::string text = entry.text();
  if (text.find('\0') != std::string::npos) entry.expect("a file's name");
  return text;
}

FieldInput read_field(const Entry& entry, const Config& config) {
  if (entry.is_table()) {
    const std::vector<std::string> keys{"file",   "dataset", "axes",
                                        "select", "missing", "coordinates"};
    return {read_stored_array(entry, keys, config), entry.origin()};
  }
  if (entry.is_text()) {
    const Expression expression =
        blamed_on(entry.origin(), [&] { return expression_in(config, entry.text()); });
    if (!expression.is_constant())
      return {Formula{entry.text(), expression.data(), expression.may_vary()}, entry.origin()};
  }
  const std::string_view wanted =
      config.file.empty()
          ? "a finite number, an expression or an array of shape (ny, nx)"
          : R"(a finite number, an expression or { file = "...", dataset = "..." })";
  return {entry.real(wanted), entry.origin()};
}

}  // namespace halolab
