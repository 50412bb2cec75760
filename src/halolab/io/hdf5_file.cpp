#include "halolab/io/hdf5_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "halolab/error.hpp"

namespace halolab::hdf5 {
namespace {

// Every use of HDF5 starts here, so this is also where it is told not to print.
Properties file_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Properties access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access.get(), /*use_file_locking=*/false, /*ignore=*/true));
  return access;
}

Properties parallel_access(MPI_Comm comm) {
  // HDF5 2 reads H5_COLL_API_SANITY_CHECK only with its first file. Without one on every rank, only
  // those that have had a file would enter the barrier that it adds to H5Fopen.
  create_in_memory();
  Properties access = file_access();
  check(H5Pset_fapl_mpio(access.get(), comm, MPI_INFO_NULL));
  // One rank reads the file's structure for all.
  check(H5Pset_all_coll_metadata_ops(access.get(), true));
  return access;
}

}  // namespace

File open_to_read(const std::filesystem::path& path) {
  // Opening a pipe would wait for ever.
  if (exists(path) && !is_regular_file(path)) throw Error(Fault::input, "it is not a plain file");
  const Properties access = file_access();
  // HDF5 fills its sieve buffer, of 64 KiB by default, for each row of a tile, however narrow.
  constexpr std::size_t sieve_bytes = 512;
  check(H5Pset_sieve_buf_size(access.get(), sieve_bytes));
  if (check(H5Fis_hdf5(path.c_str())) == 0) throw Error(Fault::input, "it is not an HDF5 file");
  return File(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get()));
}

File open_to_write(const std::filesystem::path& path) {
  return File(H5Fopen(path.c_str(), H5F_ACC_RDWR, file_access().get()));
}

File open_to_write_together(const std::filesystem::path& path, MPI_Comm comm) {
  return File(H5Fopen(path.c_str(), H5F_ACC_RDWR, parallel_access(comm).get()));
}

File create_together(const std::filesystem::path& path, MPI_Comm comm) {
  return File(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, parallel_access(comm).get()));
}

bool has_writer(const std::filesystem::path& path) {
  if (std::error_code absent; !is_regular_file(path, absent)) return false;
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool locked = ::flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  ::close(file);
  return locked;
}

File create_in_memory() {
  constexpr std::size_t growth = std::size_t{1} << 18;
  const Properties access = file_access();
  check(H5Pset_fapl_core(access.get(), growth, /*backing_store=*/false));
  // The format of HDF5 1.8 is the oldest whose structure carries checksums, but asking for it here
  // gives an image with a wrong one in its superblock. Tracking order gives the root that format.
  const Properties creation(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_link_creation_order(creation.get(), H5P_CRT_ORDER_TRACKED));
  check(H5Pset_attr_creation_order(creation.get(), H5P_CRT_ORDER_TRACKED));
  File file(H5Fcreate("halolab file in memory", H5F_ACC_TRUNC, creation.get(), access.get()));
  check(H5Fset_libver_bounds(file.get(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  return file;
}

std::string image_of(const File& file) {
  check(H5Fflush(file.get(), H5F_SCOPE_LOCAL));
  std::string image(check(H5Fget_file_image(file.get(), nullptr, 0)), '\0');
  check(H5Fget_file_image(file.get(), image.data(), image.size()));
  return image;
}

}  // namespace halolab::hdf5
