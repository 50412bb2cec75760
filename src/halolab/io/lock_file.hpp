#pragma once

#include <filesystem>
#include <optional>

#include "halolab/io/descriptor.hpp"

namespace halolab::io {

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
