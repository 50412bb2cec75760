#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "halolab/error.hpp"

namespace halolab::io {

// A path that cannot be used is the request's fault; a full or broken disk is the system's.
Fault fault_of(int error_number);

// Throws an Error, in the system's own words, if a system call returned a negative number.
void check_system_call(std::int64_t result);

// Owns an open file. Streams cannot sync, reserve or lock one.
class Descriptor {
 public:
  // The flags are those of open(2).
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }
  // Whether the path still leads to this file.
  bool is_at(const std::filesystem::path& path) const;

  void write(std::string_view bytes) const;
  // Grows the file to this size, taking the room on the disk now where the file system can.
  void reserve(std::int64_t bytes) const;
  // Sets the disk to work on what has been written so far. It waits for none of that, but may
  // first wait for what earlier calls started.
  void start_sync(bool after_earlier_ones) const;
  void sync() const;

  // A claim tells other processes that the file is in use. It ends with this object, or with the
  // process, however that dies.
  enum class Claim { ours, taken, unsupported };
  Claim claim() const;

 private:
  int descriptor_;
};

// An empty file whose lock stands for something else. A file of data cannot carry a lock of ours:
// on NFS, Open MPI locks the whole of a file that it writes, and would wait for ours for ever.
class LockFile {
 public:
  // Creates the file if there is none, and tries to claim it, without waiting.
  explicit LockFile(std::filesystem::path path);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  // Removes the file, unless somebody else holds it.
  ~LockFile();

  Descriptor::Claim claim() const { return claim_; }
  bool taken() const { return claim_ == Descriptor::Claim::taken; }

 private:
  std::filesystem::path path_;
  std::optional<Descriptor> file_;
  Descriptor::Claim claim_ = Descriptor::Claim::taken;
};

}  // namespace halolab::io
