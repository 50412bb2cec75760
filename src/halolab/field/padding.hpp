#pragma once

namespace halolab {

enum class Padding {
  to_lines,  // each row of the tile starts on a cache line, as in our own fields
  none,      // rows of tile and halo follow each other, as in a caller's array
};

}  // namespace halolab
