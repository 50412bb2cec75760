#pragma once

#include <ostream>

// ledger.cpp stands in front of MPI through the PMPI interface, and counts this process's objects.
namespace halolab::testing {

struct HandleCounts {
  int datatypes = 0;
  int communicators = 0;
  int others = 0;  // groups, windows, operations and persistent requests

  bool operator==(const HandleCounts&) const = default;
};

inline std::ostream& operator<<(std::ostream& out, const HandleCounts& counts) {
  return out << counts.datatypes << " datatypes, " << counts.communicators << " communicators, "
             << counts.others << " others";
}

HandleCounts handles_created();
// A constructor that the ledger does not know shows here too, as an object freed but never created.
HandleCounts handles_alive();

}  // namespace halolab::testing
