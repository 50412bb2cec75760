#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/machine.hpp"
#include "workloads/workload.hpp"

namespace halolab::app {

// A workload against its rival, by the modelled seconds of whole solves.
struct Rivalry {
  struct Point {
    int ranks;
    double seconds;
    double rival_seconds;

    bool rival_wins() const { return rival_seconds < seconds; }
  };

  std::string rival;            // its label
  std::string setting;          // the KEY=VALUE that chooses it
  std::vector<Point> points{};  // for the counts that were asked for, if they fit
  std::optional<Point> first_win{};
  int most_ranks_tried = 0;
};

// Besides those counts, it tries the powers of 2 until the rival wins or the tiles get tiny.
std::optional<Rivalry> find_rivalry(const Workload& workload, const std::set<int>& rank_counts,
                                    std::optional<int> ranks_a_node, const Machine& machine);

}  // namespace halolab::app
