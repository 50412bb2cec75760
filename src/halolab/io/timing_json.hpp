#pragma once

#include <nlohmann/json_fwd.hpp>

#include "halolab/mpi/placement.hpp"
#include "halolab/mpi/timing.hpp"

// How measurements appear in every report: `report["seconds"] = timing;`
namespace halolab {

void to_json(nlohmann::ordered_json& json, const Estimate& estimate);
void to_json(nlohmann::ordered_json& json, const CpuTime& time);

namespace mpi {

void to_json(nlohmann::ordered_json& json, const RankSeconds& seconds);
void to_json(nlohmann::ordered_json& json, const Timing& timing);
void to_json(nlohmann::ordered_json& json, const RankPlacement& placement);

}  // namespace mpi
}  // namespace halolab
