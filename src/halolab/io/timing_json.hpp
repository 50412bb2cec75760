#pragma once

#include <nlohmann/json.hpp>

#include "halolab/mpi/placement.hpp"
#include "halolab/mpi/timing.hpp"

// How measurements appear in every report: `report["seconds"] = timing;`
namespace halolab {

inline void to_json(nlohmann::ordered_json& json, const Estimate& estimate) {
  json = {{"median", estimate.median},
          {"low", estimate.low},
          {"high", estimate.high},
          {"samples", estimate.samples},
          {"noisy", estimate.noisy()}};
}

inline void to_json(nlohmann::ordered_json& json, const CpuTime& time) {
  json = {{"user", time.user}, {"system", time.system}};
}

namespace mpi {

inline void to_json(nlohmann::ordered_json& json, const RankSeconds& seconds) {
  json = {{"slowest", seconds.slowest}, {"min", seconds.min}, {"mean", seconds.mean}};
}

inline void to_json(nlohmann::ordered_json& json, const Timing& timing) {
  json = timing.slowest;
  json["rank_min"] = timing.min;
  json["rank_mean"] = timing.mean;
}

inline void to_json(nlohmann::ordered_json& json, const RankPlacement& placement) {
  json = {{"rank", placement.rank}, {"host", placement.host}};
  for (const auto& cpus : placement.threads) json["thread_cpus"].push_back(cpu_list(cpus));
}

}  // namespace mpi
}  // namespace halolab
