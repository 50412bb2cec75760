#include <algorithm>
#include <set>
#include <vector>

#include "halolab/exchange/transport.hpp"
#include "plan/plan.hpp"

namespace halolab::app {
namespace {

// The safe modes that may be best at some halo, in the order in which they win a tie: the input's
// own, the default, those that work in another way, and the fastest at the input's halo.
std::vector<ModeSpec> modes_worth_tuning(const Plan& plan) {
  std::vector<ModeSpec> modes;
  const auto add = [&](const ModeSpec& mode) {
    if (is_safe(mode) && std::count(modes.begin(), modes.end(), mode) == 0) modes.push_back(mode);
  };
  add(plan.job.own_mode());
  add(ExchangeOptions{}.mode);
  const ModePlan* fastest = nullptr;
  for (const ModePlan& row : plan.modes) {
    if (!is_safe(row.mode) || !row.iteration) continue;
    if (row.mode.overlaps() || row.mode.transport().uses_shared_memory) add(row.mode);
    if (fastest == nullptr || row.iteration->total() < fastest->iteration->total()) fastest = &row;
  }
  if (fastest != nullptr) add(fastest->mode);
  return modes;
}

struct TunedMode {
  ModeSpec mode;
  int halo;
  IterationTime time;
};

// The very first stands unless it is surely slower than the fastest. Then it gives way to the first
// that surely gains on it and ties with the fastest.
TunedMode first_of_the_fastest(const std::vector<TunedMode>& all) {
  const auto by_time = [](const TunedMode& a, const TunedMode& b) {
    return a.time.total() < b.time.total();
  };
  const TunedMode& fastest = *std::min_element(all.begin(), all.end(), by_time);
  const TunedMode& first = all.front();
  if (!first.time.is_surely_slower_than(fastest.time)) return first;
  return *std::find_if(all.begin(), all.end(), [&](const TunedMode& each) {
    return first.time.is_surely_slower_than(each.time) &&
           !each.time.is_surely_slower_than(fastest.time);
  });
}

// The halo that `run` would use wins a tie, and then the narrowest.
TunedMode with_best_halo(const PlannedJob& job, const ModeSpec& mode) {
  std::set<int> tried;
  std::vector<TunedMode> all;
  for (const int wanted : {job.halo_of_run(mode), 1, 2, 4, 8, 10, 16, max_halo}) {
    const int halo = job.workload.halo(job.decomposition, mode, wanted);
    if (tried.insert(halo).second) all.push_back({mode, halo, time_of_iteration(job, mode, halo)});
  }
  return first_of_the_fastest(all);
}

}  // namespace

Recommendation recommend_for(const Plan& plan) {
  const PlannedJob& job = plan.job;
  std::vector<TunedMode> tuned;
  for (const ModeSpec& mode : modes_worth_tuning(plan)) tuned.push_back(with_best_halo(job, mode));
  const TunedMode chosen = first_of_the_fastest(tuned);
  Recommendation best{chosen.mode,
                      job.workload.pattern(job.distribution(chosen.mode, chosen.halo)).halo,
                      chosen.time};
  for (const ModePlan& row : plan.modes) {
    if (row.mode == chosen.mode || !is_safe(row.mode)) continue;
    const IterationTime time = time_of_iteration(job, row.mode, chosen.halo);
    if (!time.is_surely_slower_than(chosen.time)) best.tied.push_back(row.mode);
  }
  return best;
}

}  // namespace halolab::app
