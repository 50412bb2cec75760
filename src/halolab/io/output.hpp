#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "halolab/io/coordinates.hpp"
#include "halolab/io/field_file.hpp"
#include "halolab/solver/model/outcome.hpp"

namespace halolab::io {

struct NamedField {
  std::string name;
  Field field;                      // with any halo
  std::optional<Along> on_faces{};  // if it lies on the faces_of() its tile, and not at the centres
};

// As the solver gives them: the face after a tile's last cell is in the halo.
struct Fluxes {
  Field x;
  Field y;
};

struct Output {
  CellPositions positions;
  Decomposition decomposition;
  std::vector<NamedField> fields;
  std::optional<Fluxes> fluxes;
  Outcome outcome;
  std::string input;                        // the resolved TOML
  std::vector<std::string> region_names{};  // by number, from 1
};

// The XDMF file that goes with an output.
std::filesystem::path xdmf_path(const std::filesystem::path& output);

// The earliest time if there is no such file.
std::filesystem::file_time_type time_written(const std::filesystem::path& file);

// Whether the file is an output, and of another resolved input than this one.
bool has_other_input(const std::filesystem::path& file, const std::string& input);

// Where a job means to write.
struct OutputTarget {
  std::filesystem::path path;
  // The job may replace the file there, whatever its input, if it was written at this time.
  std::filesystem::file_time_type last_written = std::filesystem::file_time_type::min();
};

struct WrittenOutput {
  // The target, or a sibling if a job with another input has written the target in the meantime.
  std::filesystem::path file;
  std::string xdmf_failure;  // empty if there was none
};

// Writes the HDF5 file and its XDMF, each whole or not at all. Of several jobs with one path, the
// same job's pair stays. Collective; throws SharedError. `meanwhile` runs while the disk is busy.
WrittenOutput write_output(const mpi::Communicator& comm, const OutputTarget& target,
                           const Output& output, Writing writing,
                           const std::function<void()>& meanwhile = {});

// The XML that shows the output to ParaView and VisIt, if it is an HDF5 file in the same folder.
std::string xdmf_text(const std::string& file_name, const Output& output);

}  // namespace halolab::io
