#include "halolab/io/output.hpp"

#include <hdf5_hl.h>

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

std::vector<TiledDataset> datasets_of(const Output& output) {
  const Decomposition& cells = output.decomposition;
  std::vector<TiledDataset> datasets;
  for (const NamedField& named : output.fields)
    datasets.push_back({named.name, named.field, cells});
  if (output.fluxes) {
    datasets.push_back({"flux_x", output.fluxes->x, {faces_of(cells.x), cells.y, cells.rank_map}});
    datasets.push_back({"flux_y", output.fluxes->y, {cells.x, faces_of(cells.y), cells.rank_map}});
  }
  return datasets;
}

struct Scales {
  hdf5::Dataset centres;
  hdf5::Dataset edges;
};

Scales write_scales(const hdf5::File& file, const std::string& name, const Axis& axis) {
  const auto write = [&](const std::string& scale, int count, double (Axis::*position)(int) const) {
    std::vector<double> positions(count);
    for (int n = 0; n < count; ++n) positions[n] = (axis.*position)(n);
    hdf5::Dataset dataset = hdf5::write_array(file.get(), scale, positions);
    hdf5::check(H5DSset_scale(dataset.get(), scale.c_str()));
    return dataset;
  };
  return {write(name, axis.cells, &Axis::centre),
          write(name + "_edges", axis.cells + 1, &Axis::edge)};
}

void write_axes(const hdf5::File& file, const Output& output) {
  const Scales x = write_scales(file, "x", output.grid.x);
  const Scales y = write_scales(file, "y", output.grid.y);
  const auto attach = [&](const std::string& name, const hdf5::Dataset& rows,
                          const hdf5::Dataset& columns) {
    const hdf5::Dataset dataset = hdf5::open_dataset(file.get(), name);
    hdf5::check(H5DSattach_scale(dataset.get(), rows.get(), 0));
    hdf5::check(H5DSattach_scale(dataset.get(), columns.get(), 1));
  };
  for (const NamedField& named : output.fields) attach(named.name, y.centres, x.centres);
  if (output.fluxes) {
    attach("flux_x", y.centres, x.edges);
    attach("flux_y", y.edges, x.centres);
  }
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
  hdf5::write_text(file.get(), "geometry", std::string(name(output.coordinates)));
  if (!output.region_names.empty())
    hdf5::write_texts(file.get(), "region_names", output.region_names);
  write_axes(file, output);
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
