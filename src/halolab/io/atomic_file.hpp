#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "halolab/io/descriptor.hpp"

namespace halolab::io {

// A new file beside a target, named .TARGET.RANDOM.partial, that takes the target's place in one
// step or is removed. Whoever has the old target open goes on reading the old one. Until then,
// it holds the lock file .TARGET.RANDOM.lock.
class AtomicFile {
 public:
  // Also removes the target's partial files that killed jobs left.
  explicit AtomicFile(const std::filesystem::path& target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  const std::filesystem::path& path() const { return path_; }
  const Descriptor& file() const { return *file_; }

  // Syncs the partial file and renames it to the target.
  void publish() { publish_as(target_); }
  // The same, under any name in the target's folder.
  void publish_as(const std::filesystem::path& name);
  // False if a file has the name. With hard links, not even one that appears meanwhile is replaced.
  bool publish_unless_taken(const std::filesystem::path& name);

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  std::optional<LockFile> lock_;
  std::optional<Descriptor> file_;
};

void remove_abandoned_partial_files(const std::filesystem::path& target);

// Runs `work` while no other job does so for this target, as far as locks can see to that.
void while_locked(const std::filesystem::path& target, const std::function<void()>& work);

// The file that writing to this path would write: absolute, with symbolic links followed.
std::filesystem::path real_path(const std::filesystem::path& path);

// Runs `work`, and puts "cannot write TARGET: " before the message of any error that it throws.
void while_writing(const std::filesystem::path& target, const std::function<void()>& work);

}  // namespace halolab::io
