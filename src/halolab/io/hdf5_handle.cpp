#include "halolab/io/hdf5_handle.hpp"

#include <string>
#include <string_view>

#include "halolab/error.hpp"

namespace halolab::hdf5 {
namespace {

// A failed system call is described at length, with the system's own words inside.
std::string system_words(const std::string& description) {
  constexpr std::string_view opening = "error message = '";
  const std::size_t found = description.find(opening);
  if (found == std::string::npos) return description;
  const std::size_t begin = found + opening.size();
  return description.substr(begin, description.find('\'', begin) - begin);
}

}  // namespace

void throw_last_error() {
  // The innermost entry is the cause. The others say which calls it passed through.
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  std::string cause = "HDF5 failed without saying why";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  throw Error(Fault::system, system_words(cause));
}

}  // namespace halolab::hdf5
