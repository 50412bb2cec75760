#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "halolab/io/descriptor.hpp"

namespace halolab::io {

// A new file beside a target, named .TARGET.RANDOM.partial, that takes the target's place in one
// step or is removed. Whoever has the old target open goes on reading the old one.
class Draft {
 public:
  // Also removes the target's drafts that killed jobs left. Those of running jobs are claimed.
  explicit Draft(const std::filesystem::path& target);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::filesystem::path& path() const { return path_; }
  const Descriptor& file() const { return *file_; }

  // Syncs the draft and renames it to the target.
  void publish();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  std::optional<Descriptor> file_;
};

void remove_abandoned_drafts(const std::filesystem::path& target);

// The file that writing to this path would write: absolute, with symbolic links followed.
std::filesystem::path real_path(const std::filesystem::path& path);

// Runs `work`, and puts "cannot write TARGET: " before the message of any error that it throws.
void while_writing(const std::filesystem::path& target, const std::function<void()>& work);

}  // namespace halolab::io
