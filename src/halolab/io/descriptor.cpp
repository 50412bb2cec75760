#include "halolab/io/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "halolab/mpi/whereabouts.hpp"

namespace halolab::io {

Fault fault_of(int error_number) {
  constexpr std::array wrong_path{ENOENT, ENOTDIR, EISDIR,       EACCES,
                                  EPERM,  EROFS,   ENAMETOOLONG, ELOOP};
  return std::count(wrong_path.begin(), wrong_path.end(), error_number) > 0 ? Fault::input
                                                                            : Fault::system;
}

void check_system_call(std::int64_t result) {
  if (result >= 0) return;
  const int cause = errno;
  throw Error(fault_of(cause), std::generic_category().message(cause));
}

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  check_system_call(descriptor_);
}

Descriptor::~Descriptor() { ::close(descriptor_); }

bool Descriptor::is_at(const std::filesystem::path& path) const {
  struct stat opened {};
  struct stat named {};
  return ::fstat(descriptor_, &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    check_system_call(written);
    bytes.remove_prefix(written);
  }
}

void Descriptor::reserve(std::int64_t bytes) const {
#ifdef __linux__
  // Where the file system cannot do this, posix_fallocate would write to every block instead.
  int result = 0;
  do {
    result = ::fallocate(descriptor_, 0, 0, bytes);
  } while (result != 0 && errno == EINTR);
  if (result == 0 || (errno != EOPNOTSUPP && errno != ENOSYS)) return check_system_call(result);
#endif
  // A size reserves nothing, so this is the only chance to learn that the room is not there.
  struct statvfs disk {};
  check_system_call(::fstatvfs(descriptor_, &disk));
  if (disk.f_blocks > 0 && std::cmp_less(disk.f_bavail * disk.f_frsize, bytes)) {
    throw Error(Fault::system, std::generic_category().message(ENOSPC));
  }
  check_system_call(::ftruncate(descriptor_, bytes));
}

void Descriptor::start_sync(bool after_earlier_ones) const {
#ifdef __linux__
  const int result = ::sync_file_range(
      descriptor_, 0, 0,
      (after_earlier_ones ? SYNC_FILE_RANGE_WAIT_BEFORE : 0) | SYNC_FILE_RANGE_WRITE);
  // A failed write is reported only once.
  if (result != 0 && (errno == EIO || errno == ENOSPC)) check_system_call(result);
#endif
}

void Descriptor::sync() const {
  const mpi::InCall in_call("fsync");
  // EINVAL means that this kind of file has nothing to sync.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) check_system_call(-1);
}

Descriptor::Claim Descriptor::claim() const {
#ifdef F_OFD_SETLK
  struct flock whole {};
  whole.l_type = F_WRLCK;
  whole.l_whence = SEEK_SET;
  if (::fcntl(descriptor_, F_OFD_SETLK, &whole) == 0) return Claim::ours;
  if (errno == EAGAIN || errno == EACCES) return Claim::taken;
#endif
  return Claim::unsupported;
}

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
