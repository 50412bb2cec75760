#pragma once

#include <vector>

#include "halolab/exchange/schedule.hpp"
#include "halolab/measure/timeline.hpp"

namespace halolab {

// A step that calls MPI, with its links looked up.
struct Action {
  Call call;
  Activity activity;
  const Link* to;
  const Link* from;
};

// One tile's schedule, cut where the caller computes. That is at the first `compute` after a send
// or a receive: an earlier one has nothing to overlap, and a later one nothing left to compute.
struct Actions {
  // The links must outlive the actions.
  Actions(const ModeSpec& mode, const Links& links);

  std::vector<Action> before_compute;
  std::vector<Action> after_compute;
  bool posts_after_compute = false;
};

}  // namespace halolab
