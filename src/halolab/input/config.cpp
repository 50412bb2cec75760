#include "halolab/input/config.hpp"

namespace halolab {

std::vector<std::filesystem::path> Config::files_read() const {
  std::vector<std::filesystem::path> files{file};
  const auto add = [&files](const FieldInput& input) {
    if (const auto* array = std::get_if<StoredArray>(&input.from)) files.push_back(array->file);
  };
  add(source);
  add(coefficient);
  add(initial);
  if (exact) add(*exact);
  for (const FieldInput& wall : wall_values.values) add(wall);
  return files;
}

}  // namespace halolab
