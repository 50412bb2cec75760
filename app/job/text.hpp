#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/exchange/options.hpp"
#include "halolab/measure/text_table.hpp"
#include "halolab/mesh/decomposition.hpp"

// Figures and tables as people read them.
namespace halolab::app {

std::string counted(std::int64_t count, std::string_view noun);  // "1 rank", "2 ranks"
std::string bytes_text(double bytes);                            // "16 KiB"
std::string tiles_text(const Decomposition& decomposition);      // "4x2"

// The first `most` items, and then the number of the others, if any, in the format `rest`.
std::string abridged(const std::vector<std::string>& items, std::size_t most,
                     std::string_view separator, fmt::format_string<std::size_t> rest);
std::string hosts_text(const std::vector<std::string>& names);  // "a, b, c and 5 more"
std::string latency_text(double seconds);                       // says that it is simulated
std::string eager_limit_text(std::int64_t bytes);               // says that it is imposed

// What follows the name of a mode.
inline const char* phases_text(Corners corners) {
  return corners == Corners::phases ? " in phases" : "";
}

}  // namespace halolab::app
