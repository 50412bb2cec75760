#pragma once

#include <mpi.h>

#include <filesystem>
#include <string>

#include "halolab/io/hdf5_handle.hpp"

// The ways to open a file. None takes or heeds HDF5's locks: halolab writes only to files that no
// other program knows of yet, and many cluster file systems have no locks to take.
namespace halolab::hdf5 {

File open_to_read(const std::filesystem::path& path);
File open_to_write(const std::filesystem::path& path);
// Collective, as are closing the file and opening its datasets.
File open_to_write_together(const std::filesystem::path& path, MPI_Comm comm);
File create_together(const std::filesystem::path& path, MPI_Comm comm);

// Whether a program holds the lock that HDF5 takes to write. False where there are no locks.
bool has_writer(const std::filesystem::path& path);

// A file that exists only in memory, and the bytes that it would have on disk.
File create_in_memory();
std::string image_of(const File& file);

}  // namespace halolab::hdf5
