#pragma once

#include <string>
#include <vector>

// The rules of docs/data.md, for a labelled array wherever it comes from. The program describes
// datasets to them, and the bindings describe a caller's arrays. They need neither HDF5 nor MPI.
namespace halolab::labels {

// What a user should be told about the reading of data.
struct Remarks {
  std::vector<std::string> notes;     // what was done to the stored numbers
  std::vector<std::string> warnings;  // where they may be meant otherwise than they are read
};

}  // namespace halolab::labels
