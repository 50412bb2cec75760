#include "halolab/io/input_data.hpp"

#include <set>
#include <string>

#include "halolab/input/labels/globe.hpp"

namespace halolab {
namespace {

struct DataInput {
  const StoredArray& array;
  const std::string& origin;
  labels::Target target;
};

std::vector<DataInput> data_inputs(const Config& config) {
  std::vector<DataInput> inputs;
  const auto add = [&inputs](const FieldInput& input, const labels::Target& target) {
    const auto* array = std::get_if<StoredArray>(&input.from);
    if (array != nullptr) inputs.push_back({*array, input.origin, target});
  };
  const labels::Target cells = target_of(config);
  for (const auto& item : config.data) add(item.second, cells);
  add(config.source, cells);
  add(config.coefficient, cells);
  if (config.coefficient_y) add(*config.coefficient_y, cells);
  for (const Along along : both_directions) {
    if (const auto& on_faces = component(config.face_coefficient, along))
      add(*on_faces, target_of(config, along));
  }
  add(config.reaction, cells);
  if (config.exact) add(*config.exact, cells);
  add(config.initial, cells);
  add(config.active, cells);
  for (const RegionInput& region : config.regions) {
    for (const FieldInput* input : {&region.where, &region.value}) add(*input, cells);
  }
  const auto add_along = [&](Side side, std::initializer_list<const FieldInput*> lines) {
    for (const FieldInput* input : lines) add(*input, target_of(config, side));
  };
  for (const Side side : edges)
    add_along(side, {&config.walls[side].value, &config.walls[side].alpha});
  for (const PartInput& part : config.parts)
    add_along(part.side, {&part.where, &part.wall.value, &part.wall.alpha});
  return inputs;
}

void inspect_angles(const Config& config) {
  for (const Along along : both_directions) {
    const auto& positions = component(config.axis_inputs, along).positions;
    if (!positions) continue;
    blamed_on(config.file.string() + ": grid." + std::string(name(along)) + "_edges",
              [&] { labels::require_degrees(io::describe_positions(*positions), along); });
  }
}

}  // namespace

io::Remarks inspect_data(const Config& config) {
  if (config.coordinates == Coordinates::spherical) inspect_angles(config);
  io::Remarks all;
  for (const DataInput& input : data_inputs(config)) {
    const labels::Remarks remarks =
        blamed_on(input.origin, [&] { return io::inspect(input.array, input.target); });
    const std::string prefix = input.origin + ": ";
    for (const std::string& note : remarks.notes) all.notes.push_back(prefix + note);
    for (const std::string& warning : remarks.warnings) all.warnings.push_back(prefix + warning);
  }
  return all;
}

std::vector<std::filesystem::path> files_read(const Config& config) {
  std::set<std::filesystem::path> files{config.file};
  const auto add = [&files](const StoredArray& array) {
    for (const auto& file : io::files_behind(array)) files.insert(file);
  };
  for (const DataInput& input : data_inputs(config)) add(input.array);
  for (const Along along : both_directions) {
    if (const auto& positions = component(config.axis_inputs, along).positions) add(*positions);
  }
  return {files.begin(), files.end()};
}

}  // namespace halolab
