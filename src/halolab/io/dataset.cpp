#include "halolab/io/dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <functional>

#include "halolab/error.hpp"
#include "halolab/io/data/cell_reader.hpp"
#include "halolab/io/data/encoding.hpp"
#include "halolab/io/data/orientation.hpp"
#include "halolab/io/data/sources.hpp"
#include "halolab/io/data/written.hpp"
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
void inspect_sources(const FoundDataset& found, const Encoding& encoding, Remarks& remarks) {
  bool overlooks_gaps = false;
  for_each_source(found, [&](const FoundDataset& source, const std::optional<hdf5::Space>& used) {
    require_written(source.dataset, used);
    const Encoding original(source.dataset);
    if (original.changes_numbers() && !encoding.unpacks_like(original)) {
      throw Error(Fault::input,
                  "that is packed, so the virtual dataset needs the same scale_factor, add_offset "
                  "and _Unsigned");
    }
    overlooks_gaps |= !encoding.misses_all_of(original);
  });
  if (!overlooks_gaps) return;
  remarks.warnings.emplace_back(
      "it is virtual, and lacks a source's _FillValue, missing_value or valid range, so any gap "
      "there is read as a number; copy those attributes to it");
}

// What HDF5 says of a file that is half written, such as "bad object header", helps nobody.
std::string likely_cause(const std::filesystem::path& file, const Error& error) {
  if (hdf5::has_writer(file)) {
    return fmt::format("{}; close it there, and try again ({})", still_open, error.what());
  }
  if (error.fault() == Fault::input || ::access(file.c_str(), R_OK) != 0) return error.what();
  return fmt::format("the file is damaged, or its writer has not closed it ({})", error.what());
}

std::string title_of(const StoredArray& array) {
  return fmt::format("the dataset \"{}\" of {}", array.dataset, array.file.string());
}

void with_dataset(const StoredArray& array, const std::function<void(const FoundDataset&)>& use) {
  try {
    const FoundDataset found = find_dataset(array.file, array.dataset);
    require_numbers(found.dataset);
    require_filters(found.dataset);
    use(found);
  } catch (const Error& error) {
    throw Error(Fault::input, fmt::format("cannot read {}: {}", title_of(array),
                                          likely_cause(array.file, error)));
  }
}

}  // namespace

Remarks inspect(const StoredArray& array, const std::vector<int>& lengths) {
  Remarks remarks;
  with_dataset(array, [&](const FoundDataset& found) {
    const Encoding encoding(found.dataset);
    encoding.describe(remarks);
    inspect_sources(found, encoding, remarks);
    describe_orientation(found.dataset, {lengths.begin(), lengths.end()}, array.axes, remarks);
    require_written(found.dataset, std::nullopt);
    if (hdf5::has_writer(found.files.back())) {
      remarks.warnings.push_back(fmt::format("{}, so its last changes may be missing", still_open));
    }
  });
  if (!remarks.notes.empty()) {
    remarks.notes = {fmt::format("{}: {}", title_of(array), fmt::join(remarks.notes, "; "))};
  }
  for (std::string& warning : remarks.warnings) warning.insert(0, title_of(array) + ": ");
  return remarks;
}

void read_tile(const StoredArray& array, int nx, int ny, const HostField& field) {
  with_dataset(array, [&](const FoundDataset& found) {
    read_cells(found.dataset, hdf5::shape_of(Box{{0, nx}, {0, ny}}), array.axes, field.tile(),
               field.cells());
  });
}

std::vector<double> read_line(const StoredArray& array, int length, const Range& part) {
  std::vector<double> values(part.size());
  with_dataset(array, [&](const FoundDataset& found) {
    read_cells(found.dataset, {static_cast<hsize_t>(length)}, array.axes, {part, {0, 1}},
               {values.data(), 0, -part.begin});
  });
  return values;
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
