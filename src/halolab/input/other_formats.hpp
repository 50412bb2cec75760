#pragma once

#include <string_view>

namespace halolab {

inline constexpr std::string_view advice_on_other_formats =
    "halolab reads HDF5 and NetCDF-4, and the table under \"Other formats\" in docs/data.md has "
    "commands that convert NumPy, text, MATLAB, NetCDF-3 and raster files";

}  // namespace halolab
