#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "halolab/mesh/decomposition.hpp"
#include "halolab/mpi/communicator.hpp"

namespace halolab::check {

// The first case of a check that went wrong, as the lowest rank that saw it tells it.
struct Failure {
  std::string sizes;
  int rank = 0;
  std::string host;
  std::string finding;  // the first wrong element, or the library's own error
};

struct Result {
  std::string name;  // of the call, or of the exchange mode
  int cases = 0;     // that were run
  std::optional<Failure> failure;
};

struct Options {
  double patience = 20.0;               // seconds that one case may take
  std::filesystem::path scratch = ".";  // the folder for the HDF5 check's file
  // After each check, on every rank.
  std::function<void(const Result&)> on_result;
  // On a thread of its own, which must not call MPI, when a case outlasts the patience. It gets the
  // results so far, of which the last is the stuck check's.
  std::function<void(const std::vector<Result>&)> on_hang;
};

// Tests the MPI library by comparing every element that it moves. Collective, and the results are
// the same on every rank.
std::vector<Result> check_mpi(mpi::Communicator& comm, const Options& options);

// What one rank found wrong, if anything.
using Finding = std::optional<std::string>;

struct Case {
  std::string sizes;
  std::function<Finding()> run;  // collective
};

// Blocking calls and their nonblocking twins are different code in a library, so each is checked.
struct Suite {
  std::string name;
  mpi::Waiting waiting;
  std::vector<Case> cases;
};

// A job of more ranks gets fewer cases, so that neither time nor rank 0's memory grows out of
// bounds.
inline constexpr int largest_small_job = 64;

// Only `most_with_large_tiles` of the ranks take part in the cases that need a large grid.
std::vector<Suite> scatter_suites(const mpi::Communicator& comm,
                                  int most_with_large_tiles = largest_small_job);
std::vector<Suite> exchange_suites(const mpi::Communicator& comm);
std::vector<Suite> reduction_suites(const mpi::Communicator& comm);
Suite hdf5_suite(const mpi::Communicator& comm, const std::filesystem::path& file);

// Every px × py that makes this many ranks, or for a large job the squarest, rows and columns, as
// tiles of the given size. `extra` more cells in each direction make them unequal.
std::vector<Decomposition> arrangements(int ranks, int width, int height, int extra = 0);
std::string describe(const Decomposition& decomposition, int halo);

// A cell holds its own number, and one that nothing should write holds `untouched`.
inline constexpr int untouched = -1;
inline int number_of(const Box& grid, int i, int j) {
  return static_cast<int>((std::int64_t{j} * grid.x.size() + i) % 2'000'000'000);
}

template <class Expected, class Actual>
Finding first_wrong_cell(const Box& box, const Expected& expected, const Actual& actual) {
  for (int j = box.y.begin; j < box.y.end; ++j) {
    for (int i = box.x.begin; i < box.x.end; ++i) {
      if (actual(i, j) == expected(i, j)) continue;
      return fmt::format("cell ({}, {}) holds {} and should hold {}", i, j, actual(i, j),
                         expected(i, j));
    }
  }
  return std::nullopt;
}

// A row-major array of the cells of a box, which are numbered in `part` and untouched elsewhere.
template <class T>
class NumberedArray {
 public:
  NumberedArray(const Box& grid, const Box& box, const Box& part) : box_(box) {
    cells_.reserve(box.cells());
    for (int j = box.y.begin; j < box.y.end; ++j) {
      for (int i = box.x.begin; i < box.x.end; ++i) {
        cells_.push_back(part.contains(i, j) ? number_of(grid, i, j) : untouched);
      }
    }
  }

  T* data() { return cells_.data(); }
  T operator()(int i, int j) const {
    return cells_[std::int64_t{j - box_.y.begin} * box_.x.size() + i - box_.x.begin];
  }
  Finding compare_with(const NumberedArray& expected) const {
    return first_wrong_cell(box_, expected, *this);
  }

 private:
  Box box_;
  std::vector<T> cells_;
};

}  // namespace halolab::check
