#pragma once

#include <optional>
#include <string>

#include "job/job.hpp"
#include "plan/plan.hpp"

namespace halolab::app {

// A plan, and what it was made from.
struct PlanRecord {
  const Config& config;
  const Machine& machine;
  std::optional<int> ranks_a_node;
  const Plan& plan;
};

std::string plan_text(const PlanRecord& record);
Json plan_report(const PlanRecord& record);

}  // namespace halolab::app
