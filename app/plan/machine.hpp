#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "halolab/exchange/simulator.hpp"

namespace halolab::app {

// Seconds a cell on one rank, for a sweep of Jacobi.
struct CellCosts {
  double update;  // its arithmetic, in cache
  double pass;    // all of it, through main memory
};

// What `bench exchange` measured of the safe modes, on rows of doubles in a ring of tiles.
struct ModeTimes {
  static constexpr int halo = 4;

  int ranks = 0;
  int nodes = 0;
  // By a mode's name, and then by the cells of a row. Noisy times are left out.
  std::map<std::string, std::map<int, double>, std::less<>> seconds{};
};

// A figure that a plan rests on, and where it comes from.
template <class Figure>
struct Premise {
  Figure figure;
  std::string origin{};  // "as given", or "measured in FILE"; empty if it is assumed

  bool assumed() const { return origin.empty(); }
};

// What is known of the machine that will run a job. It starts with figures for a usual cluster.
struct Machine {
  Premise<std::int64_t> eager_limit{8192};  // what MPICH buffers within a node
  Premise<Network> on_node{{0.4e-6, 6e9}};
  Premise<Network> off_node{{2e-6, 10e9}};
  Premise<CellCosts> cells{{0.4e-9, 1e-9}};
  Premise<ModeTimes> modes_on_one_node{};
  Premise<ModeTimes> modes_on_several_nodes{};
  // The worse of the two networks, figure by figure, if either was given or measured.
  std::optional<Network> worst_network;
  int ranks_measured = 0;           // by a benchmark that saw only one node
  std::vector<std::string> doubts;  // about the reports

  // How the modes compare within a node says nothing of a network, nor the reverse.
  const Premise<ModeTimes>& modes_on(int nodes) const {
    return nodes > 1 ? modes_on_several_nodes : modes_on_one_node;
  }

  // From a report of `bench exchange` or `bench memory`. Throws if the file is anything else.
  void learn_from(const std::filesystem::path& report);
};

}  // namespace halolab::app
