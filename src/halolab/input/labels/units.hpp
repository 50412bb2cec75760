#pragma once

#include <string_view>

namespace halolab::labels {

// In any letter case: "hPa", "decibars", "mm_Hg", "100 Pa" or "N m-2".
bool is_pressure_unit(std::string_view units);

}  // namespace halolab::labels
