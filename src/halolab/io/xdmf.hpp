#pragma once

#include <string>
#include <vector>

#include "halolab/mesh/grid.hpp"

namespace halolab::io {

// The XML that shows ParaView and VisIt the cell-centred fields of an HDF5 file in the same folder.
std::string xdmf_text(const std::string& file_name, const Grid& grid,
                      const std::vector<std::string>& fields, bool has_fluxes);

}  // namespace halolab::io
