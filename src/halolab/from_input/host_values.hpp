#pragma once

#include <optional>
#include <vector>

#include "halolab/from_input/array_reader.hpp"

namespace halolab {

// An input's values in a box, read without MPI and in memory that is not Kokkos's.
class HostValues {
 public:
  // A k `on_faces` gives each cell that of its lower face.
  HostValues(const Config& config, const FieldInput& input, const ArrayReader& arrays,
             const Box& box, std::optional<Along> on_faces = {});

  Cells cells() { return field().cells(); }

 private:
  HostField field();

  Box box_;
  std::vector<double> values_;
};

}  // namespace halolab
