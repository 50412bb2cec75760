#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/input/config.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab {

inline constexpr std::size_t max_input_bytes = std::size_t{1} << 20;

// KEY=VALUE, as given to --set. Later ones win.
using Overrides = std::vector<std::string>;

// `file` names the text in messages, and anchors the paths of data files. Only an input that takes
// its edges from an array needs `read_positions`.
Config parse_config(std::string_view text, const std::filesystem::path& file,
                    const Overrides& overrides = {}, const PositionReader& read_positions = {});

// On one process, without MPI.
Config load_config(const std::filesystem::path& file, const Overrides& overrides,
                   const PositionReader& read_positions = {});

// Collective: rank 0 reads the files, and all parse. Throws SharedError.
Config load_config(const mpi::Communicator& comm, const std::filesystem::path& file,
                   const Overrides& overrides, const PositionReader& read_positions);

}  // namespace halolab
