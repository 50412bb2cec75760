#pragma once

#include <string>
#include <vector>

#include "halolab/from_input/data_tiles.hpp"
#include "halolab/mpi/communicator.hpp"
#include "halolab/session/allowed_values.hpp"

// Numbers, expressions and arrays as values on this rank's tile. An error names the input's file,
// line and key, and the first cell whose value is not allowed.
namespace halolab {

// It refers to its arguments. A field's halo is zero.
struct FieldBuilder {
  const mpi::Communicator& comm;
  const Config& config;
  const Decomposition& decomposition;
  const ArrayReader& arrays;
  DataTiles* data = nullptr;  // of this rank's tile, where many fields are to share their reading

  Box tile() const { return decomposition.tile(comm.rank()); }

  // These three are collective. The input may be anything where it is `unused`: the field is
  // `in_regions` in those, and 0 in a hole whose value is not allowed.
  Field build(const FieldInput& input, const std::string& label, int halo, Allowed allowed,
              const UnusedCells& unused, double in_regions = 0.0) const;
  // Each rank fills its own tile.
  void refill(const Field& field, const FieldInput& input, Allowed allowed,
              const UnusedCells& unused) const;
  // Throws what building it with finite values would, and where it can, without the field's memory.
  void check(const FieldInput& input, const UnusedCells& unused) const;

  // These two are not collective.
  void fill_tile(const HostField& field, const FieldInput& input, Allowed allowed) const;
  [[noreturn]] void refuse_cell(const FieldInput& input, const CellValue& cell,
                                Allowed allowed) const;
};

std::vector<double> centres_of(const Axis& axis, const Range& range);

// The message for an input that is not finite in cell (i, j), or on that cell's face on a `side`.
// It is `fault`, unless a missing value is the cause, which it then names with the way out.
std::string with_cause(const std::string& fault, const FieldBuilder& builder,
                       const FieldInput& input, int i, int j, std::optional<Side> side = {});
// The same for face (i, j) of those that a line along this direction crosses.
std::string with_cause(const std::string& fault, const FieldBuilder& builder,
                       const FieldInput& input, int i, int j, Along along);

}  // namespace halolab
