#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/field.hpp"
#include "support/world.hpp"

namespace halolab::testing {

// An empty folder that the ranks of a communicator share, for the length of a scope.
class ScratchFolder {
 public:
  explicit ScratchFolder(const mpi::Communicator& comm) : comm_(&comm) {
    std::string name = std::filesystem::temp_directory_path() / "halolab-test-XXXXXX";
    if (comm.is_root() && mkdtemp(name.data()) == nullptr) ADD_FAILURE() << "cannot make " << name;
    comm.broadcast(name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    comm_->barrier();
    if (comm_->is_root()) std::filesystem::remove_all(path_);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::vector<std::string> listing() const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) {
      found.push_back(entry.path().filename());
    }
    return found;
  }

 private:
  const mpi::Communicator* comm_;
  std::filesystem::path path_;
};

inline std::string contents(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void save(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

// The message of the input error that `work` must throw.
inline std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), Fault::input) << error.what();
    return error.what();
  }
  return "nothing was refused";
}

inline double cell_number(int i, int j, double offset) { return 1000.0 * j + i + offset; }

// Numbered in the tile and its halo.
inline Field numbered_field(const Box& tile, int halo, double offset) {
  const HostField field = make_host_field("numbered", tile, halo);
  const Box all = tile.grown(halo);
  for (int j = all.y.begin; j < all.y.end; ++j) {
    for (int i = all.x.begin; i < all.x.end; ++i) field.cells()(i, j) = cell_number(i, j, offset);
  }
  return to_device(field);
}

inline int misnumbered_cells(const HostField& field, double offset) {
  int count = 0;
  for (int j = field.tile().y.begin; j < field.tile().y.end; ++j) {
    for (int i = field.tile().x.begin; i < field.tile().x.end; ++i) {
      count += field.cells()(i, j) == cell_number(i, j, offset) ? 0 : 1;
    }
  }
  return count;
}

}  // namespace halolab::testing
