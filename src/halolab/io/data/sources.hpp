#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "halolab/io/hdf5_handle.hpp"

// Where a dataset's numbers really are: behind links, in the sources of a virtual dataset, or in
// raw files.
namespace halolab::io {

struct FoundDataset {
  hdf5::Dataset dataset;
  // The file that was named, those that external links lead through, and the one that holds it.
  std::vector<std::filesystem::path> files;
};

// Whether chunks of any size stay unpacked while their dataset is open.
enum class Chunks { read_once, kept };

// Throws, saying what the file is or what it does hold.
FoundDataset find_dataset(const std::filesystem::path& file, const std::string& name,
                          Chunks chunks = Chunks::read_once);

// `used` selects the part of a source that is mapped. It is empty for the whole.
using SourceVisitor =
    std::function<void(const FoundDataset& source, const std::optional<hdf5::Space>& used)>;

// Visits the sources of a virtual dataset, and theirs. Throws if one is gone.
void for_each_source(const FoundDataset& found, const SourceVisitor& visit);

// A mapping that grows with its source has no end to its selection.
bool is_unlimited(const hdf5::Space& selection);

struct RawFile {
  std::filesystem::path path;
  hsize_t bytes_needed = 0;
};

// A dataset's external storage, if it has any.
std::vector<RawFile> raw_files(const hdf5::Dataset& dataset);

// HDF5 reads what was never written as fill values, without a word. This throws instead, if that
// goes for any of the part that is `used`, or else of the whole. It leaves out a virtual dataset's
// sources, and cannot see gaps within a chunk or a contiguous dataset. Where `gaps_are_missing`,
// what was left out will be found among the missing values instead.
void require_written(const hdf5::Dataset& dataset, const std::optional<hdf5::Space>& used,
                     bool gaps_are_missing);

}  // namespace halolab::io
