#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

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

}  // namespace halolab::check
