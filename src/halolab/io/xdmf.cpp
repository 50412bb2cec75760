#include "halolab/io/xdmf.hpp"

#include <fmt/format.h>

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

}  // namespace

// The mesh is given by its edges, because VTK lays one of origin and spacing in the y-z plane.
std::string xdmf_text(const std::string& file_name, const Grid& grid,
                      const std::vector<std::string>& fields) {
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
  const std::string shape = fmt::format("{} {}", grid.y.cells, grid.x.cells);
  std::string attributes;
  for (const std::string& field : fields) {
    attributes += fmt::format(attribute, xml_escaped(field), data_item(file_name, field, shape));
  }
  return fmt::format(document, grid.y.cells + 1, grid.x.cells + 1,
                     data_item(file_name, "x_edges", std::to_string(grid.x.cells + 1)),
                     data_item(file_name, "y_edges", std::to_string(grid.y.cells + 1)), attributes);
}

}  // namespace halolab::io
