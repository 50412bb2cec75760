#pragma once

#include <string>
#include <vector>

namespace halolab::io {

// What a user should be told about the reading of data.
struct Remarks {
  std::vector<std::string> notes;     // what was done to the stored numbers
  std::vector<std::string> warnings;  // where they may be meant otherwise than they are read
};

}  // namespace halolab::io
