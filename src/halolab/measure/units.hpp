#pragma once

#include <string>

namespace halolab {

// Three digits in the unit that suits them: "1.25 us", "340 ms".
std::string format_seconds(double seconds);

}  // namespace halolab
