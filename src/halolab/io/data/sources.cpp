#include "halolab/io/data/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/input/config.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"

namespace halolab::io {
namespace {

namespace fs = std::filesystem;

struct LinksFollowed {
  std::vector<fs::path> from;
  std::string last_target;
};

herr_t note_link(const char* parent, const char* /*group*/, const char* file, const char* object,
                 unsigned* /*flags*/, hid_t /*access*/, void* links) {
  static_cast<LinksFollowed*>(links)->from.emplace_back(parent);
  static_cast<LinksFollowed*>(links)->last_target = fmt::format("\"{}\" of {}", object, file);
  return 0;
}

hdf5::File open_data_file(const fs::path& file) {
  try {
    return hdf5::open_to_read(file);
  } catch (const Error&) {
    std::error_code absent;
    if (!is_regular_file(file, absent)) throw;
    if (file_size(file, absent) == 0) {
      throw Error(Fault::input, "the file is empty, as when its writer has not closed it");
    }
    if (H5Fis_hdf5(file.c_str()) == 0)
      throw Error(Fault::input, fmt::format("it is not an HDF5 file; {}", advice_on_other_formats));
    throw;
  }
}

std::string listing(const hdf5::File& file, const std::string& group) {
  constexpr std::size_t most_named = 12;
  std::vector<std::string> present = hdf5::members(file.get(), group);
  if (present.size() > most_named) {
    present.resize(most_named);
    present.emplace_back("...");
  }
  return fmt::format("[{}]", fmt::join(present, ", "));
}

std::string why_absent(const hdf5::File& file, const std::string& name,
                       const LinksFollowed& links) {
  if (const hid_t group = H5Gopen2(file.get(), name.c_str(), H5P_DEFAULT); group >= 0) {
    const hdf5::Group closes(group);
    return "it is a group, which holds " + listing(file, name);
  }
  if (!links.from.empty()) {
    return fmt::format("it is reached by a link to {}, and is not there", links.last_target);
  }
  return "there is no such dataset; the file holds " + listing(file, "/");
}

FoundDataset dataset_in(const hdf5::File& file, const std::string& name,
                        Chunks chunks = Chunks::read_once) {
  LinksFollowed links;
  const hdf5::Properties access(H5Pcreate(H5P_DATASET_ACCESS));
  hdf5::check(H5Pset_elink_cb(access.get(), note_link, &links));
  if (chunks == Chunks::kept) {
    constexpr std::size_t largest_chunk = std::size_t{1} << 32;
    hdf5::check(H5Pset_chunk_cache(access.get(), H5D_CHUNK_CACHE_NSLOTS_DEFAULT, largest_chunk,
                                   H5D_CHUNK_CACHE_W0_DEFAULT));
  }
  const hid_t dataset = H5Dopen2(file.get(), name.c_str(), access.get());
  if (dataset < 0) throw Error(Fault::input, why_absent(file, name, links));
  FoundDataset found{hdf5::Dataset(dataset), links.from};
  found.files.emplace_back(hdf5::text_from(
      [&](char* text, std::size_t size) { return H5Fget_name(dataset, text, size); }));
  return found;
}

// HDF5 looks in these places, in this order, and reads fill values if it finds nothing.
std::optional<fs::path> locate_source(const FoundDataset& found, fs::path name) {
  const fs::path& holder = found.files.back();
  std::error_code absent;
  if (name.is_absolute()) {
    if (exists(name, absent)) return name;
    name = name.filename();
  }
  std::vector<fs::path> folders;
  const char* const listed = std::getenv("HDF5_VDS_PREFIX");
  std::istringstream prefixes(listed != nullptr ? listed : "");
  for (std::string prefix; std::getline(prefixes, prefix, ':');) folders.emplace_back(prefix);
  const hdf5::Properties access(H5Dget_access_plist(found.dataset.get()));
  folders.emplace_back(hdf5::text_from([&](char* text, std::size_t size) {
    return H5Pget_virtual_prefix(access.get(), text, size);
  }));
  std::erase(folders, fs::path());
  folders.insert(folders.end(), {holder.parent_path(), "", canonical(holder).parent_path()});
  for (const fs::path& folder : folders) {
    if (exists(folder / name, absent)) return folder / name;
  }
  return std::nullopt;
}

// Opens it with the properties that HDF5 will use, so that this fails whenever HDF5 silently would.
hdf5::File open_source(const FoundDataset& found, const std::string& name) {
  hdf5::File holder(H5Iget_file_id(found.dataset.get()));
  if (name == ".") return holder;
  const std::optional<fs::path> path = locate_source(found, name);
  if (!path) throw Error(Fault::input, "that file is gone");
  if (!is_regular_file(*path)) throw Error(Fault::input, "that is not a plain file");
  const hdf5::Properties access(H5Fget_access_plist(holder.get()));
  return hdf5::File(H5Fopen(path->c_str(), H5F_ACC_RDONLY, access.get()));
}

// In a source's name, %b is the number of a block and %% is a percent sign.
std::string name_of_block(const std::string& pattern, int block) {
  std::string name;
  for (std::size_t n = 0; n < pattern.size(); ++n) {
    const bool numbers = pattern[n] == '%' && pattern[++n] == 'b';
    name += numbers ? std::to_string(block) : pattern.substr(n, 1);
  }
  return name;
}

std::optional<hdf5::Space> part_used(const hdf5::Properties& creation, std::size_t mapping) {
  hdf5::Space used(H5Pget_virtual_srcspace(creation.get(), mapping));
  if (H5Sget_select_type(used.get()) != H5S_SEL_HYPERSLABS || is_unlimited(used)) {
    return std::nullopt;
  }
  return used;
}

void visit_sources(const FoundDataset& found, const SourceVisitor& visit, int depth) {
  const hdf5::Properties creation(H5Dget_create_plist(found.dataset.get()));
  if (H5Pget_layout(creation.get()) != H5D_VIRTUAL) return;
  constexpr int deepest = 8;
  if (depth == deepest) throw Error(Fault::input, "it is its own source, or too deeply nested");
  std::size_t mappings = 0;
  hdf5::check(H5Pget_virtual_count(creation.get(), &mappings));
  for (std::size_t n = 0; n < mappings; ++n) {
    const auto name_from = [&](auto getter, int block) {
      const auto get = [&](char* text, std::size_t size) {
        return getter(creation.get(), n, text, size);
      };
      return name_of_block(hdf5::text_from(get), block);
    };
    const auto names = [&](int block) {
      return std::pair{name_from(H5Pget_virtual_filename, block),
                       name_from(H5Pget_virtual_dsetname, block)};
    };
    // A numbered series of sources ends at the first that is missing.
    for (int block = 0; block == 0 || names(block) != names(0); ++block) {
      const auto [file, dataset] = names(block);
      FoundDataset source;
      try {
        source = dataset_in(open_source(found, file), dataset);
        visit(source, part_used(creation, n));
      } catch (const Error& error) {
        if (block > 0 && source.files.empty()) break;
        throw Error(error.fault(),
                    fmt::format("it is virtual, and takes values from \"{}\" of {}: {}", dataset,
                                file, error.what()));
      }
      visit_sources(source, visit, depth + 1);
    }
  }
}

}  // namespace

FoundDataset find_dataset(const fs::path& file, const std::string& name, Chunks chunks) {
  return dataset_in(open_data_file(file), name, chunks);
}

void for_each_source(const FoundDataset& found, const SourceVisitor& visit) {
  visit_sources(found, visit, 0);
}

bool is_unlimited(const hdf5::Space& selection) {
  return H5Sget_select_npoints(selection.get()) < 0;
}

std::vector<RawFile> raw_files(const hdf5::Dataset& dataset) {
  const hdf5::Properties creation(H5Dget_create_plist(dataset.get()));
  const hdf5::Properties access(H5Dget_access_plist(dataset.get()));
  const fs::path folder = hdf5::text_from(
      [&](char* text, std::size_t size) { return H5Pget_efile_prefix(access.get(), text, size); });
  hsize_t remaining = H5Tget_size(hdf5::Type(H5Dget_type(dataset.get())).get());
  for (const hsize_t length : hdf5::shape_of(dataset)) remaining *= length;
  std::vector<RawFile> files;
  for (int n = 0; n < H5Pget_external_count(creation.get()) && remaining > 0; ++n) {
    std::array<char, PATH_MAX> name{};
    off_t offset = 0;
    hsize_t size = 0;
    hdf5::check(H5Pget_external(creation.get(), n, name.size() - 1, name.data(), &offset, &size));
    size = std::min(size, remaining);
    remaining -= size;
    files.push_back({folder / name.data(), offset + size});
  }
  return files;
}

}  // namespace halolab::io
