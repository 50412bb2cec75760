#pragma once

#include <cstddef>

#include "bench/bench.hpp"

namespace halolab::bench {

// The mode and packing that win one column of a table of exchanges, as a row of the report. `tied`
// counts the others that are not surely slower. The bare loop is no mode, and takes no part.
Json fastest_exchange(const Table& table, std::size_t column);

}  // namespace halolab::bench
