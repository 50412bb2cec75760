#include "halolab/io/dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "halolab/error.hpp"
#include "halolab/input/labels/bounds.hpp"
#include "halolab/io/data/cell_reader.hpp"
#include "halolab/io/data/dataset_encoding.hpp"
#include "halolab/io/data/dataset_labels.hpp"
#include "halolab/io/data/sources.hpp"
#include "halolab/io/hdf5_attributes.hpp"
#include "halolab/io/hdf5_file.hpp"

namespace halolab::io {
namespace {

constexpr const char* still_open = "another program has the file open for writing";

// NumPy's booleans are stored as an enumeration, which converts like an integer.
void require_numbers(const hdf5::Dataset& dataset) {
  const hdf5::Type type(H5Dget_type(dataset.get()));
  const H5T_class_t kind = H5Tget_class(type.get());
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) ||
      hdf5::attribute_text(dataset.get(), "MATLAB_class") == "char") {
    throw Error(Fault::input, "it does not hold integers or real numbers");
  }
}

void require_filters(const hdf5::Dataset& dataset) {
  const hdf5::Properties creation(H5Dget_create_plist(dataset.get()));
  for (int n = 0; n < H5Pget_nfilters(creation.get()); ++n) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation.get(), n, nullptr, nullptr, nullptr,
                                               name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw Error(Fault::input, fmt::format("it is compressed with \"{}\", which this HDF5 library "
                                          "lacks; save it with gzip, or uncompressed",
                                          name.data()));
  }
}

// A virtual dataset passes on its sources' stored numbers without their attributes.
void inspect_sources(const FoundDataset& found, const labels::Encoding& encoding,
                     Remarks& remarks) {
  const labels::Encoding own = own_encoding(found.dataset);
  bool inherits = false;
  bool overlooks_gaps = false;
  for_each_source(found, [&](const FoundDataset& source, const std::optional<hdf5::Space>& used) {
    const labels::Encoding original = own_encoding(source.dataset);
    require_written(source.dataset, used, gaps_are_missing(source.dataset, original));
    if (original.changes_numbers() && !own.unpacks_like(original)) {
      throw Error(Fault::input,
                  "that is packed, so the virtual dataset needs the same scale_factor, add_offset, "
                  "unitSI and _Unsigned");
    }
    inherits |= !own.misses_all_of(original);
    overlooks_gaps |= !encoding.misses_all_of(original);
  });
  if (overlooks_gaps) {
    remarks.warnings.emplace_back(
        "it is virtual, and its sources' valid ranges differ, so only a value outside all of them "
        "counts as missing");
  } else if (inherits) {
    remarks.notes.emplace_back(
        "it is virtual and lacks a source's _FillValue, missing_value or valid range, so that of "
        "the source applies");
  }
}

// The part of the dataset that is selected, unless that is the whole.
std::optional<hdf5::Space> part_selected(const hdf5::Dataset& dataset,
                                         const labels::Orientation& orientation) {
  const Block block = block_of(orientation, {{0, orientation.x.length}, {0, orientation.y.length}});
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  if (block.count == shape) return std::nullopt;
  hdf5::Space part = hdf5::make_space(shape);
  hdf5::select_block(part, block.start, block.count);
  return part;
}

// inspect() has checked the coordinates, and made the remarks.
labels::Orientation orientation_of(const FoundDataset& found, const StoredArray& array,
                                   const labels::Target& target) {
  Remarks ignored;
  labels::Options options = array.options;
  options.checks_coordinates = false;
  return labels::orient(labels_of(found.dataset), target, options, ignored);
}

// What HDF5 says of a file that is half written, such as "bad object header", helps nobody.
std::string likely_cause(const std::filesystem::path& file, const Error& error) {
  if (hdf5::has_writer(file)) {
    return fmt::format("{}; close it there, and try again ({})", still_open, error.what());
  }
  if (error.fault() == Fault::input || ::access(file.c_str(), R_OK) != 0) return error.what();
  return fmt::format("the file is damaged, or its writer has not closed it ({})", error.what());
}

FoundDataset with_dataset(const StoredArray& array,
                          const std::function<void(const FoundDataset&)>& use,
                          Chunks chunks = Chunks::read_once) {
  try {
    FoundDataset found = find_dataset(array.file, array.dataset, chunks);
    require_numbers(found.dataset);
    require_filters(found.dataset);
    use(found);
    return found;
  } catch (const Error& error) {
    throw Error(Fault::input,
                fmt::format("cannot read {}: {}", array.title(), likely_cause(array.file, error)));
  }
}

bool holds_bounds(const hdf5::Shape& shape) {
  return shape.size() == 2 && shape[0] > 1 && shape[1] == 2;
}

void require_line_or_bounds(const hdf5::Shape& shape) {
  const auto is_long = [](hsize_t length) { return length > 1; };
  if (!shape.empty() && (std::ranges::count_if(shape, is_long) <= 1 || holds_bounds(shape)) &&
      std::ranges::min(shape) > 0 && std::ranges::max(shape) <= hsize_t{max_graded_cells} + 1)
    return;
  throw Error(Fault::input, fmt::format("its shape is ({}), and the grid needs one dimension, of "
                                        "edges or centres, or bounds of shape (n, 2)",
                                        fmt::join(shape, ", ")));
}

std::vector<double> positions_in(const FoundDataset& found) {
  const hdf5::Shape shape = hdf5::shape_of(found.dataset);
  require_line_or_bounds(shape);
  const labels::Encoding encoding = encoding_of(found);
  Remarks ignored;
  inspect_sources(found, encoding, ignored);
  require_written(found.dataset, std::nullopt, gaps_are_missing(found.dataset, encoding));
  std::vector<double> values;
  hdf5::read_block(found.dataset, hdf5::Shape(shape.size(), 0), shape, values);
  for (std::size_t n = 0; n < values.size(); ++n) {
    if (encoding.is_missing(values[n])) {
      throw Error(Fault::input, fmt::format("its element {} is {}, and the grid needs them all", n,
                                            encoding.why_missing(values[n])));
    }
    values[n] = encoding.unpacked(values[n]);
  }
  return values;
}

// From CF's bounds, from an output's edges, or from the widths that to_xarray() gives.
std::optional<std::vector<double>> edges_beside(const FoundDataset& found,
                                                const std::vector<double>& centres) {
  const auto sibling = [&found](const std::string& name) {
    std::vector<double> values;
    if (const auto path = sibling_of(found.dataset, name)) {
      with_dataset({found.files.back(), *path},
                   [&values](const FoundDataset& other) { values = positions_in(other); });
    }
    return values;
  };
  const std::vector<double> bounds = sibling(hdf5::attribute_text(found.dataset.get(), "bounds"));
  if (bounds.size() == 2 * centres.size()) return labels::edges_of_bounds(bounds);
  const std::string name = describe_coordinate(found.dataset).name;
  std::vector<double> edges = sibling(name + "_edges");
  if (labels::lie_between(centres, edges)) return edges;
  return labels::edges_of_widths(centres, sibling(name + "_width"));
}

class DatasetReader : public ArrayReader {
 public:
  void read_tile(const StoredArray& array, const Grid& grid,
                 const HostField& field) const override {
    with_dataset(array, [&](const FoundDataset& found) {
      read_cells(found.dataset, encoding_of(found),
                 orientation_of(found, array, {{'y', {grid.y.cells}}, {'x', {grid.x.cells}}}),
                 field.tile(), field.cells());
    });
  }

  std::vector<double> read_line(const StoredArray& array, const labels::Target& side,
                                const Range& part) const override {
    std::vector<double> values(part.size());
    with_dataset(array, [&](const FoundDataset& found) {
      read_cells(found.dataset, encoding_of(found), orientation_of(found, array, side),
                 {part, {0, 1}}, {values.data(), 0, -part.begin});
    });
    return values;
  }

  std::optional<std::string> why_missing(const StoredArray& array, const labels::Target& target,
                                         int i, int j) const override {
    std::optional<std::string> reason;
    with_dataset(array, [&](const FoundDataset& found) {
      const Block cell = block_of(orientation_of(found, array, target), {{i, i + 1}, {j, j + 1}});
      std::vector<double> stored;
      hdf5::read_block(found.dataset, cell.start, cell.count, stored);
      const labels::Encoding encoding = encoding_of(found);
      if (!encoding.is_missing(stored[0])) return;
      reason = fmt::format("its element [{}] is {}", fmt::join(cell.start, ", "),
                           encoding.why_missing(stored[0]));
    });
    return reason;
  }
};

// While a dataset is open, HDF5 shares its cache of chunks with every later opening.
class SamplingReader final : public DatasetReader {
 public:
  void read_tile(const StoredArray& array, const Grid& grid,
                 const HostField& field) const override {
    const auto nothing = [](const FoundDataset&) {};
    if (!open_.contains(array.title()))
      open_.emplace(array.title(), with_dataset(array, nothing, Chunks::kept));
    DatasetReader::read_tile(array, grid, field);
  }

 private:
  mutable std::map<std::string, FoundDataset> open_;
};

}  // namespace

std::unique_ptr<const ArrayReader> datasets_for_sampling() {
  return std::make_unique<SamplingReader>();
}

const ArrayReader& datasets() {
  static const DatasetReader reader;
  return reader;
}

Remarks inspect(const StoredArray& array, const labels::Target& target) {
  Remarks remarks;
  with_dataset(array, [&](const FoundDataset& found) {
    const labels::Encoding encoding = encoding_of(found);
    encoding.describe(remarks);
    inspect_sources(found, encoding, remarks);
    const labels::Orientation orientation =
        labels::orient(labels_of(found.dataset), target, array.options, remarks);
    require_written(found.dataset, part_selected(found.dataset, orientation),
                    gaps_are_missing(found.dataset, encoding));
    if (hdf5::has_writer(found.files.back())) {
      remarks.warnings.push_back(fmt::format("{}, so its last changes may be missing", still_open));
    }
  });
  if (!remarks.notes.empty()) {
    remarks.notes = {fmt::format("{}: {}", array.title(), fmt::join(remarks.notes, "; "))};
  }
  for (std::string& warning : remarks.warnings) warning.insert(0, array.title() + ": ");
  return remarks;
}

labels::Positions read_positions(const StoredArray& array) {
  labels::Positions positions;
  with_dataset(array, [&](const FoundDataset& found) {
    positions.values = positions_in(found);
    const bool are_bounds = holds_bounds(hdf5::shape_of(found.dataset));
    const auto edges = are_bounds ? labels::edges_of_bounds(positions.values)
                                  : edges_beside(found, positions.values);
    if (are_bounds && !edges)
      throw Error(Fault::input, "it has the shape of bounds, but its cells do not meet");
    if (edges) positions.values = *edges;
    const labels::Coordinate coordinate = describe_coordinate(found.dataset);
    positions.single_precision = coordinate.single_precision;
    positions.counts_downward = labels::counts_downward(coordinate);
  });
  return positions;
}

labels::Coordinate describe_positions(const StoredArray& array) {
  labels::Coordinate coordinate;
  with_dataset(array,
               [&](const FoundDataset& found) { coordinate = describe_coordinate(found.dataset); });
  return coordinate;
}

std::vector<std::filesystem::path> files_behind(const StoredArray& array) {
  std::vector<std::filesystem::path> files{array.file};
  const auto add = [&files](const FoundDataset& found, const std::optional<hdf5::Space>&) {
    files.insert(files.end(), found.files.begin(), found.files.end());
    for (const RawFile& raw : raw_files(found.dataset)) files.push_back(raw.path);
  };
  try {
    const FoundDataset found = find_dataset(array.file, array.dataset);
    add(found, std::nullopt);
    for_each_source(found, add);
  } catch (const std::runtime_error&) {
    // Whoever reads the array will be told what is wrong with it.
  }
  return files;
}

}  // namespace halolab::io
