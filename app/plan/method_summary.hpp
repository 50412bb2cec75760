#pragma once

#include "plan/plan.hpp"

// What a plan says of the way to solve, in words and in its report.
namespace halolab::app {

std::string slabs_line(const SlabModel& slabs, int ranks);
std::string transposes_line(const SlabModel& slabs);
std::string tree_line(const SlabModel& slabs);
Json slabs_json(const std::optional<SlabModel>& slabs);

// A paragraph and a blank line each for the workload's assumption and its rival, if it has them.
std::string method_paragraphs(const Workload& workload, const std::optional<Rivalry>& rivalry);
Json method_keys(const Workload& workload, const std::optional<Rivalry>& rivalry);

}  // namespace halolab::app
