#include "halolab/exchange/transports/actions.hpp"

namespace halolab {

Actions::Actions(const ModeSpec& mode, const Links& links) {
  if (links.size() == 0) return;
  bool has_posted = false;
  bool has_computed = false;
  const Schedule schedule = mode.schedule(links);
  for (const Step& step : schedule.steps()) {
    if (step.call() == Call::compute) {
      has_computed = has_posted;
      continue;
    }
    const bool posts = step.call() != Call::wait_all;
    has_posted |= posts;
    posts_after_compute |= posts && has_computed;
    const bool waits = step.call() == Call::wait_all || step.call() == Call::sendrecv;
    const Activity transfer = step.from() ? Activity::receive : Activity::send;
    (has_computed ? after_compute : before_compute)
        .push_back({step.call(), waits ? Activity::wait : transfer,
                    step.to() ? links.on(*step.to()) : nullptr,
                    step.from() ? links.on(*step.from()) : nullptr});
  }
}

}  // namespace halolab
