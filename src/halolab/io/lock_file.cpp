#include "halolab/io/lock_file.hpp"

#include <fcntl.h>

#include <system_error>
#include <utility>

namespace halolab::io {

LockFile::LockFile(std::filesystem::path path) : path_(std::move(path)) {
  // Whoever held the file last may remove it between our opening and our claiming it.
  do {
    claim_ = file_.emplace(path_, O_WRONLY | O_CREAT | O_NONBLOCK | O_NOFOLLOW).claim();
  } while (claim_ == Descriptor::Claim::ours && !file_->is_at(path_));
}

LockFile::~LockFile() {
  std::error_code ignored;
  if (!taken()) std::filesystem::remove(path_, ignored);
}

}  // namespace halolab::io
