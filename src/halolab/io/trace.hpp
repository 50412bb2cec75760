#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "halolab/mpi/communicator.hpp"
#include "halolab/solver/model/equation.hpp"

namespace halolab {

// The spans kept of all ranks and sections together, which bounds a trace at about 10 MB.
inline constexpr std::size_t most_trace_spans = 100'000;

std::string section_title(const ModeSpec& mode, const Decomposition& tiles);  // "overlap 4x2"

// The ranks that a trace has room for, ascending: a run of them around the busiest, whose
// neighbours wait for it, and others spread evenly from rank 0.
std::vector<int> traced_ranks(int ranks, int room, int busiest);

// The ranks' timelines as Chrome trace JSON. A section is a "process" there and starts at time
// zero, and a rank is a "thread". Every call is collective.
class Trace {
 public:
  explicit Trace(const mpi::Communicator& comm, std::size_t sections = 1);

  // Switches the communicator's timeline on, with a traced rank's share of the spans.
  void start_section() const;
  void end_section(const std::string& title);
  // Throws SharedError. The file notes a simulated `latency` that is not zero.
  void write(const std::filesystem::path& file, double latency) const;

 private:
  const mpi::Communicator& comm_;
  int ranks_traced_;
  std::size_t spans_each_;
  int sections_ = 0;
  std::uint64_t dropped_ = 0;
  std::string events_;  // on rank 0, each followed by a comma
};

}  // namespace halolab
