#include "halolab/io/output.hpp"

#include <cstdint>

#include "halolab/error.hpp"
#include "halolab/io/files.hpp"
#include "halolab/io/hdf5_attributes.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"
#include "halolab/io/history.hpp"
#include "halolab/io/sibling.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab::io {
namespace {

constexpr std::int64_t output_format_version = 2;

// There is one more face than there are cells, and the last tile has it.
Partition faces_of(const Partition& cells) {
  std::vector<int> widths = cells.widths();
  ++widths.back();
  return Partition::of_widths(widths, /*periodic=*/false);
}

std::vector<NamedField> fields_and_fluxes(const Output& output) {
  std::vector<NamedField> all = output.fields;
  if (output.fluxes) {
    all.push_back({"flux_x", output.fluxes->x, Along::x});
    all.push_back({"flux_y", output.fluxes->y, Along::y});
  }
  return all;
}

std::vector<TiledDataset> datasets_of(const Output& output) {
  std::vector<TiledDataset> datasets;
  for (const NamedField& named : fields_and_fluxes(output)) {
    Decomposition layout = output.decomposition;
    if (named.on_faces) {
      Partition& cut = component(layout, *named.on_faces);
      cut = faces_of(cut);
    }
    datasets.push_back({named.name, named.field, layout});
  }
  return datasets;
}

void write_tiles(const hdf5::File& file, const Decomposition& decomposition) {
  std::vector<std::int64_t> rows;
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    const Box tile = decomposition.tile(rank);
    rows.insert(rows.end(), {tile.x.begin, tile.y.begin, tile.x.size(), tile.y.size()});
  }
  hdf5::write_array(file.get(), "tiles", rows, {rows.size() / 4, 4});
}

void describe_output(const hdf5::File& file, const Output& output) {
  hdf5::write_number(file.get(), "format_version", output_format_version);
  hdf5::write_text(file.get(), "halolab_version", HALOLAB_VERSION);
  hdf5::write_text(file.get(), "status", std::string(name(output.outcome.status)));
  hdf5::write_number(file.get(), "iterations", output.outcome.iterations);
  hdf5::write_number(file.get(), "spoilt_by_roundoff",
                     std::int64_t{output.outcome.spoilt_by_roundoff ? 1 : 0});
  hdf5::write_text(file.get(), "input", output.input);
  if (!output.region_names.empty())
    hdf5::write_texts(file.get(), "region_names", output.region_names);
  write_coordinates(file, output.positions);
  for (const NamedField& named : fields_and_fluxes(output))
    attach_coordinates(file, named.name, named.on_faces);
  write_tiles(file, output.decomposition);
  write_history(file, output.outcome.history);
}

// Returns why it failed, if it did.
std::string write_xdmf(const std::filesystem::path& path, const Output& output) {
  try {
    write_text_file(xdmf_path(path), xdmf_text(path.filename().string(), output));
    return {};
  } catch (const Error& error) {
    // An earlier one would describe the file that has just been replaced.
    std::error_code ignored;
    if (is_regular_file(xdmf_path(path), ignored)) remove(xdmf_path(path), ignored);
    return error.what();
  }
}

}  // namespace

std::filesystem::file_time_type time_written(const std::filesystem::path& file) {
  std::error_code absent;  // which gives the earliest time
  return last_write_time(file, absent);
}

bool has_other_input(const std::filesystem::path& file, const std::string& input) {
  try {
    const std::string stored = hdf5::attribute_text(hdf5::open_to_read(file).get(), "input");
    return !stored.empty() && stored != input;
  } catch (const Error&) {
    return false;
  }
}

std::filesystem::path xdmf_path(const std::filesystem::path& output) {
  return std::filesystem::path(output).replace_extension(".xdmf");
}

WrittenOutput write_output(const mpi::Communicator& comm, const OutputTarget& target,
                           const Output& output, Writing writing,
                           const std::function<void()>& meanwhile) {
  WrittenOutput written;
  const auto describe = [&](const hdf5::File& file) { describe_output(file, output); };
  const auto publish = [&](AtomicFile& partial) {
    const bool taken = time_written(target.path) != target.last_written &&
                       has_other_input(target.path, output.input);
    written.file = taken ? sibling_of(target.path, output.input) : target.path;
    partial.publish_as(written.file);
    written.xdmf_failure = write_xdmf(written.file, output);
  };
  write_field_file(comm, target.path, datasets_of(output), describe, writing, publish, meanwhile);
  written.file = mpi::root_text(comm, [&] { return written.file; });
  comm.broadcast(written.xdmf_failure);
  return written;
}

}  // namespace halolab::io
