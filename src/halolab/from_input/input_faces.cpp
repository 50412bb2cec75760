#include "halolab/from_input/walls_and_regions.hpp"

#include "halolab/input/expression.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

void evaluate_on_faces(const Config& config, const Formula& formula, Along along,
                       const HostField& field) {
  const Box& faces = field.tile();
  PerDirection<std::vector<double>> at;
  component(at, across(along)) =
      centres_of(component(config.grid, across(along)), component(faces, across(along)));
  for (int n = component(faces, along).begin; n < component(faces, along).end; ++n)
    component(at, along).push_back(component(config.grid, along).edge(n));
  const Cells values = field.cells();
  Expression(formula.text, config.constants)
      .tabulate({at.x, at.y, &values(faces.x.begin, faces.y.begin), values.pitch});
}

}  // namespace

void fill_faces(const Config& config, const FieldInput& input, const ArrayReader& arrays,
                Along along, const HostField& field) {
  if (const auto* formula = std::get_if<Formula>(&input.from))
    return evaluate_on_faces(config, *formula, along, field);
  const auto& array = std::get<StoredArray>(input.from);
  const labels::Target target = target_of(config, along);
  arrays.read_tile(array, {target[1].axis, target[0].axis}, field);
  if (array.missing) replace_missing(field.cells(), field.tile(), *array.missing);
}

Field build_on_faces(const FieldBuilder& builder, const FieldInput& input, Along along) {
  Field field;
  mpi::agree(builder.comm, [&] {
    const HostField staged = make_host_field("k on faces", faces_of(builder.tile(), along), 0);
    blamed_on(input.origin,
              [&] { fill_faces(builder.config, input, builder.arrays, along, staged); });
    field = to_device(staged);
  });
  return field;
}

}  // namespace halolab
