#pragma once

#include <string>

#include "halolab/study/plan.hpp"
#include "job.hpp"

namespace halolab::app {

// `limit_origin` says where the eager limit came from.
std::string plan_text(const Config& config, const Plan& plan, const std::string& limit_origin);
Json plan_report(const Config& config, const Plan& plan);

}  // namespace halolab::app
