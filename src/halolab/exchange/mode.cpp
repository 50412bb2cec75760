#include "halolab/exchange/mode.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "halolab/error.hpp"
#include "halolab/exchange/simulator.hpp"

namespace halolab {
namespace {

Partition periodic_line(int tiles) { return Partition::even(tiles, tiles, /*periodic=*/true); }

// A few small tilings stand for all. A tile's steps depend only on the parity of its place
// and on which links it has, and a link that is taken away takes only waits with it. So walls,
// dropped tiles and phases, which only take links away, add no cycle of waits. One along a line of
// tiles that is periodic and even folds by parity onto the periodic line of 2. An odd periodic line
// adds a seam where two even tiles meet: those of 3 and 5 have it, and a longer one only repeats
// pairs of tiles that the line of 2 has cleared. On that of 1, corners become links along the other
// axis. The open line of 3 is for steps that treat a wall specially.
bool holds_on_small_tilings(const std::function<bool(const Pattern&)>& holds) {
  const std::array axes{periodic_line(1), periodic_line(2), periodic_line(3), periodic_line(5),
                        Partition::even(3, 3, /*periodic=*/false)};
  try {
    for (const Partition& x : axes) {
      for (const Partition& y : axes) {
        const Decomposition tiles{x, y};
        if (!holds({tiles, 1, Ghosts::with_corners})) return false;
      }
    }
  } catch (const Error&) {
    return false;  // The steps miss a message, or do not wait for one.
  }
  return true;
}

bool completes_unbuffered(const ModeSpec& mode) {
  return holds_on_small_tilings([&](const Pattern& pattern) {
    return !Simulator(pattern, mode).play_unbuffered().deadlocks();
  });
}

Schedule on_inner_tile(const ModeSpec::Steps& steps, Ghosts ghosts) {
  const Decomposition torus{periodic_line(2), periodic_line(2)};
  return steps(Links({torus, 1, ghosts}, 0));
}

bool has_step_for_corners(const Schedule& schedule) {
  return std::any_of(schedule.steps().begin(), schedule.steps().end(), [](const Step& step) {
    return step.call() == Call::start_all || (step.to() && is_corner(*step.to()));
  });
}

void add_steps_for_corners(const Links& links, Schedule& steps) {
  for (const Link& link : links) {
    if (is_corner(link.side)) steps.irecv(&link);
  }
  for (const Link& link : links) {
    if (is_corner(link.side)) steps.isend(&link);
  }
  if (has_step_for_corners(steps)) steps.wait_all();
}

}  // namespace

struct ModeSpec::Definition {
  std::string name;
  Steps steps;
  const TransportSpec* transport = nullptr;
  Schedule inner_schedule;
  bool overlaps = false;
  bool sends_corners = false;
  std::once_flag simulated;  // when `is_safe` is first asked
  bool safe = false;
};

ModeSpec::ModeSpec(std::string name, Steps steps, const TransportSpec& transport)
    : definition_(std::make_shared<Definition>()) {
  definition_->name = std::move(name);
  definition_->inner_schedule = on_inner_tile(steps, Ghosts::without_corners);
  definition_->sends_corners = has_step_for_corners(on_inner_tile(steps, Ghosts::with_corners));
  for (const Step& step : inner_schedule().steps())
    definition_->overlaps |= step.call() == Call::compute;
  definition_->steps = std::move(steps);
  definition_->transport = &transport;
}

Schedule ModeSpec::schedule(const Links& links) const {
  Schedule steps = definition_->steps(links);
  if (!sends_corners()) add_steps_for_corners(links, steps);
  return steps;
}

const Schedule& ModeSpec::inner_schedule() const { return definition_->inner_schedule; }
const TransportSpec& ModeSpec::transport() const { return *definition_->transport; }

bool ModeSpec::overlaps() const { return definition_->overlaps; }
bool ModeSpec::sends_corners() const { return definition_->sends_corners; }

std::string_view name(const ModeSpec& mode) { return mode.definition_->name; }

bool is_safe(const ModeSpec& mode) {
  ModeSpec::Definition& definition = *mode.definition_;
  std::call_once(definition.simulated, [&] { definition.safe = completes_unbuffered(mode); });
  return definition.safe;
}

bool simulate_alike(const ModeSpec& a, const ModeSpec& b) {
  return a.sends_corners() == b.sends_corners() &&
         holds_on_small_tilings([&](const Pattern& pattern) {
           return Simulator(pattern, a).has_steps_of(Simulator(pattern, b));
         });
}

}  // namespace halolab
