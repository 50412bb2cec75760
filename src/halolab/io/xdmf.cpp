#include "halolab/io/output.hpp"

#include <fmt/format.h>

#include "halolab/mesh/side.hpp"

namespace halolab::io {
namespace {

std::string xml_escaped(const std::string& text) {
  constexpr std::string_view special = "&<>\"'\t\n\r";
  std::string escaped;
  for (const char character : text) {
    if (special.find(character) == std::string_view::npos) {
      escaped += character;
    } else {
      escaped += fmt::format("&#{};", int{character});
    }
  }
  return escaped;
}

// Readers trim a reference and split it at colons: "./" protects a leading space, and naming the
// domain protects a colon.
std::string file_reference(const std::string& name) {
  return (name.find(':') == std::string::npos ? "./" : "FILE:./") + xml_escaped(name);
}

std::string data_item(const std::string& file_name, const std::string& dataset,
                      const std::string& dimensions) {
  return fmt::format(
      R"(<DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{}">{}:/{}</DataItem>)",
      dimensions, file_reference(file_name), xml_escaped(dataset));
}

// The reader itself takes the mean of each cell's two faces, so the file need not hold it.
std::string component(const std::string& file_name, const Grid& grid, const std::string& dataset,
                      Offset step, double factor = 0.5) {
  constexpr std::string_view face = R"(
            <DataItem ItemType="HyperSlab" Dimensions="{0} {1}">
              <DataItem Format="XML" Dimensions="3 2">{2} {3} 1 1 {0} {1}</DataItem>
              {4}
            </DataItem>)";
  constexpr std::string_view mean = R"xml(
          <DataItem ItemType="Function" Dimensions="{} {}" Function="{:.1f} * ($0 + $1)">{}{}
          </DataItem>)xml";
  const int nx = grid.x.cells;
  const int ny = grid.y.cells;
  const std::string faces =
      data_item(file_name, dataset, fmt::format("{} {}", ny + step.y, nx + step.x));
  return fmt::format(mean, ny, nx, factor, fmt::format(face, ny, nx, 0, 0, faces),
                     fmt::format(face, ny, nx, step.y, step.x, faces));
}

std::string flux_attribute(const std::string& file_name, const Grid& grid) {
  constexpr std::string_view attribute = R"xml(
      <Attribute Name="flux" AttributeType="Vector" Center="Cell">
        <DataItem ItemType="Function" Dimensions="{} {} 3" Function="JOIN($0, $1, $2)">{}{}{}
        </DataItem>
      </Attribute>)xml";
  return fmt::format(attribute, grid.y.cells, grid.x.cells,
                     component(file_name, grid, "flux_x", {1, 0}),
                     component(file_name, grid, "flux_y", {0, 1}),
                     component(file_name, grid, "flux_x", {1, 0}, /*factor=*/0.0));
}

}  // namespace

// The mesh is given by its edges, even if they are evenly spaced, because VTK lays one of origin
// and spacing in the y-z plane. A sphere is a map of longitude and latitude.
std::string xdmf_text(const std::string& file_name, const Output& output) {
  constexpr std::string_view attribute = R"(
      <Attribute Name="{}" AttributeType="Scalar" Center="Cell">
        {}
      </Attribute>)";
  constexpr std::string_view document = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name="halolab" GridType="Uniform">
      <Topology TopologyType="2DRectMesh" Dimensions="{} {}"/>
      <Geometry GeometryType="VXVY">
        {}
        {}
      </Geometry>{}
    </Grid>
  </Domain>
</Xdmf>
)";
  const Grid& grid = output.positions.grid;
  const std::string shape = fmt::format("{} {}", grid.y.cells, grid.x.cells);
  std::string attributes;
  for (const auto& [name, field, on_faces] : output.fields) {
    if (on_faces) continue;  // VTK reads no values on faces
    attributes += fmt::format(attribute, xml_escaped(name), data_item(file_name, name, shape));
  }
  if (output.fluxes) attributes += flux_attribute(file_name, grid);
  return fmt::format(document, grid.y.cells + 1, grid.x.cells + 1,
                     data_item(file_name, "x_edges", std::to_string(grid.x.cells + 1)),
                     data_item(file_name, "y_edges", std::to_string(grid.y.cells + 1)), attributes);
}

}  // namespace halolab::io
