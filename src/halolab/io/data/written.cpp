#include "halolab/io/data/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/io/data/dataset_encoding.hpp"
#include "halolab/io/hdf5_data.hpp"

namespace halolab::io {
namespace {

using Used = std::optional<hdf5::Space>;

// Whether any of the block from `first` to `last`, both included, is used.
bool uses_block(const Used& used, const hdf5::Shape& first, const hdf5::Shape& last) {
  return !used ||
         hdf5::check(H5Sselect_intersect_block(used->get(), first.data(), last.data())) > 0;
}

void require_within(const hdf5::Shape& shape, const hdf5::Space& used) {
  hdf5::Shape first(hdf5::check(H5Sget_simple_extent_ndims(used.get())));
  hdf5::Shape last = first;
  hdf5::check(H5Sget_select_bounds(used.get(), first.data(), last.data()));
  if (std::equal(last.begin(), last.end(), shape.begin(), shape.end(), std::less{})) return;
  throw Error(Fault::input, fmt::format("its shape is ({}), which has no element [{}]",
                                        fmt::join(shape, ", "), fmt::join(last, ", ")));
}

// Moves to the next chunk's first element, the last dimension fastest. False after the last.
bool next_chunk(hdf5::Shape& corner, const hdf5::Shape& chunk, const hdf5::Shape& shape) {
  for (std::size_t n = corner.size(); n-- > 0;) {
    corner[n] += chunk[n];
    if (corner[n] < shape[n]) return true;
    corner[n] = 0;
  }
  return false;
}

void require_chunks(const hdf5::Dataset& dataset, const Used& used) {
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  const hdf5::Shape chunk = hdf5::chunk_of(dataset);
  hdf5::Shape corner(shape.size());
  hdf5::Shape last(shape.size());
  do {
    for (std::size_t n = 0; n < last.size(); ++n) last[n] = corner[n] + chunk[n] - 1;
    if (!uses_block(used, corner, last)) continue;
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset.get(), corner.data(), &bytes) >= 0 && bytes > 0) continue;
    throw Error(Fault::input,
                fmt::format("it was only partly written: the chunk at element [{}] never was",
                            fmt::join(corner, ", ")));
  } while (next_chunk(corner, chunk, shape));
}

void require_mapped(const hdf5::Dataset& dataset, const hdf5::Properties& creation,
                    const Used& used) {
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  hdf5::Shape corner(2 * shape.size());  // a block's first element, and its last
  const hdf5::Space left = used ? hdf5::Space(H5Scopy(used->get())) : hdf5::make_space(shape);
  if (!used) hdf5::select_block(left, hdf5::Shape(shape.size()), shape);
  std::size_t mappings = 0;
  hdf5::check(H5Pget_virtual_count(creation.get(), &mappings));
  for (std::size_t n = 0; n < mappings; ++n) {
    const hdf5::Space mapped(H5Pget_virtual_vspace(creation.get(), n));
    if (H5Sget_select_type(mapped.get()) == H5S_SEL_ALL || is_unlimited(mapped)) return;
    if (H5Sget_select_type(mapped.get()) == H5S_SEL_NONE) continue;
    hdf5::check(H5Smodify_select(left.get(), H5S_SELECT_NOTB, mapped.get()));
    if (H5Sget_select_npoints(left.get()) == 0) return;
  }
  hdf5::check(H5Sget_select_hyper_blocklist(left.get(), 0, 1, corner.data()));
  corner.resize(shape.size());
  throw Error(Fault::input, fmt::format("it is virtual, and its element [{}] has no source",
                                        fmt::join(corner, ", ")));
}

void require_whole(const RawFile& file) {
  std::error_code failure;
  const auto bytes = file_size(file.path, failure);
  if (!failure && bytes >= file.bytes_needed) return;
  throw Error(Fault::input, fmt::format("its values are kept in {}: {}", file.path.string(),
                                        failure ? failure.message()
                                                : fmt::format("that has {} bytes, and needs {}",
                                                              bytes, file.bytes_needed)));
}

}  // namespace

void require_written(const hdf5::Dataset& dataset, const Used& used, bool gaps_are_missing) {
  if (used) require_within(hdf5::shape_of(dataset), *used);
  if (const std::vector<RawFile> files = raw_files(dataset); !files.empty()) {
    std::for_each(files.begin(), files.end(), require_whole);
    return;
  }
  const hdf5::Properties creation(H5Dget_create_plist(dataset.get()));
  const H5D_layout_t layout = H5Pget_layout(creation.get());
  if (layout != H5D_VIRTUAL && H5Dget_storage_size(dataset.get()) == 0) {
    throw Error(Fault::input, "it was created, but never written");
  }
  if (has_background(dataset)) return;
  if (layout == H5D_VIRTUAL) require_mapped(dataset, creation, used);
  if (layout == H5D_CHUNKED && !gaps_are_missing) require_chunks(dataset, used);
}

}  // namespace halolab::io
