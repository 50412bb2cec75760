#include "plan/method_summary.hpp"

#include <fmt/core.h>

#include "halolab/measure/units.hpp"
#include "job/text.hpp"

namespace halolab::app {
namespace {

std::string messages_text(const MessageCount& messages) {
  return fmt::format("{} of {} in all", counted(messages.count, "message"),
                     bytes_text(static_cast<double>(messages.bytes)));
}

Json messages_json(const MessageCount& messages) {
  return {{"count", messages.count}, {"bytes", messages.bytes}};
}

std::string rivalry_text(std::string_view own, const Rivalry& rivalry) {
  std::string text;
  if (!rivalry.points.empty()) {
    const auto [ranks, seconds, rival_seconds] = rivalry.points.back();
    text = fmt::format("On {}, the model gives a whole solve {} by {} and {} by {}.\n",
                       counted(ranks, "rank"), format_seconds(seconds), own,
                       format_seconds(rival_seconds), rivalry.rival);
  }
  if (!rivalry.first_win) {
    return text + fmt::format("In the model, {} is the better choice on every count up to {}.", own,
                              counted(rivalry.most_ranks_tried, "rank"));
  }
  return text + fmt::format("In the model, {} becomes the better choice at about {}: --set {}",
                            rivalry.rival, counted(rivalry.first_win->ranks, "rank"),
                            rivalry.setting);
}

Json rivalry_json(const Rivalry& rivalry) {
  Json solves = Json::array();
  for (const auto& [ranks, seconds, rival_seconds] : rivalry.points)
    solves.push_back({{"ranks", ranks}, {"seconds", seconds}, {"rival_seconds", rival_seconds}});
  return {{"method", rivalry.rival},
          {"from_ranks", rivalry.first_win ? Json(rivalry.first_win->ranks) : Json()},
          {"solves", solves}};
}

}  // namespace

std::string slabs_line(const SlabModel& slabs, int ranks) {
  const char* const line = slabs.along == Along::x ? "row" : "column";
  const int idle = ranks - slabs.busy_ranks;
  return fmt::format("{} of whole {}s; a rank transforms up to {}{}",
                     counted(slabs.blocks, "block"), line, counted(slabs.most_lines, line),
                     idle > 0 ? fmt::format(", and {} of the ranks none", idle) : "");
}

std::string transposes_line(const SlabModel& slabs) {
  if (slabs.transposes.count == 0) return "none, since the tiles are the slabs";
  return messages_text(slabs.transposes) + ", from the tiles to the slabs and back";
}

std::string tree_line(const SlabModel& slabs) {
  if (slabs.tree.count == 0) return "no messages";
  return fmt::format("{}, in {} rounds, join the slabs", messages_text(slabs.tree),
                     slabs.rounds_with_messages);
}

Json slabs_json(const std::optional<SlabModel>& slabs) {
  if (!slabs) return {};
  return {{"along", name(slabs->along)},
          {"blocks", slabs->blocks},
          {"busy_ranks", slabs->busy_ranks},
          {"most_lines", slabs->most_lines},
          {"transposes", messages_json(slabs->transposes)},
          {"tree", messages_json(slabs->tree)}};
}

std::string method_paragraphs(const Workload& workload, const std::optional<Rivalry>& rivalry) {
  std::string text = workload.assumption();
  if (!text.empty()) text += "\n\n";
  if (rivalry) text += rivalry_text(workload.label(), *rivalry) + "\n\n";
  return text;
}

Json method_keys(const Workload& workload, const std::optional<Rivalry>& rivalry) {
  const std::string assumption = workload.assumption();
  return {{"assumption", assumption.empty() ? Json() : Json(assumption)},
          {"rival", rivalry ? rivalry_json(*rivalry) : Json()}};
}

}  // namespace halolab::app
