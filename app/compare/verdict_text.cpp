#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "compare/compare.hpp"
#include "halolab/measure/units.hpp"
#include "job/text.hpp"

namespace halolab::app {
namespace {

// A halo that was not varied must not replace the automatic one, which may well be faster.
std::string choice_toml(const Config& config, const Comparison& comparison, const Choice& best) {
  const DecompositionConfig& own = config.decomposition;
  const bool halos_differ =
      std::any_of(comparison.rows.begin(), comparison.rows.end(),
                  [&](const ComparedRow& row) { return row.choice.halo != best.halo; });
  std::string text = fmt::format("[decomposition]\ntiles = \"{}\"", tiles_text(best.decomposition));
  if (!own.x_cells.empty() || !own.y_cells.empty()) {
    text += best.uneven() ? "  # and keep the widths" : "  # and remove x_cells and y_cells";
  }
  if (own.halo || halos_differ) text += fmt::format("\nhalo = {}", best.halo);
  text += fmt::format("\n\n[exchange]\nmode = \"{}\"\npacking = \"{}\"", name(best.mode),
                      name(best.packing));
  // A mode without steps for corners refuses "messages", which it has only where it needs none.
  if (!best.mode.sends_corners()) {
    text += fmt::format("\ncorners = \"{}\"", best.corners == Corners::phases ? "phases" : "auto");
  } else if (comparison.names_corners) {
    text += fmt::format("\ncorners = \"{}\"", name(best.corners));
  }
  return text;
}

std::string own_choice_line(const CompareVerdict& verdict) {
  if (verdict.own == nullptr) return "The input's own choice was not among the rows.";
  if (verdict.own == verdict.best) return "That is the input's own choice, as far as it was timed.";
  const std::string own = fmt::format("own choice ({})", choice_text(verdict.own->choice));
  if (!verdict.own->measured) return fmt::format("The input's {} deadlocks.", own);
  const Estimate& ratio = verdict.own->measured->ratio_to_best;
  if (surely_slower(ratio)) {
    return fmt::format("It is {:.2f} times as fast as the input's {}.", ratio.median, own);
  }
  return fmt::format(
      "It is not surely faster than the input's {}{}.", own,
      is_safe(verdict.own->choice.mode) ? ", so that can stay" : ", but that one can deadlock");
}

// Its mode, and what else it does differently.
std::string variant_text(const Choice& choice, const Choice& best) {
  std::string text(name(choice.mode));
  if (choice.decomposition != best.decomposition) text += " " + layout_text(choice);
  if (choice.halo != best.halo) text += fmt::format(" halo {}", choice.halo);
  if (choice.packing != best.packing) text += fmt::format(" {}", name(choice.packing));
  if (choice.corners != best.corners) text += fmt::format(" in {}", name(choice.corners));
  return text;
}

std::string tied_line(const CompareVerdict& verdict) {
  if (verdict.tied.empty()) return "No other safe row is as fast.";
  std::vector<std::string> variants;
  for (const ComparedRow* row : verdict.tied)
    variants.push_back(variant_text(row->choice, verdict.best->choice));
  const std::string rows = abridged(variants, 5, ", ", ", {} more");
  if (std::ssize(verdict.best->measured->rounds) < fewest_trusted_samples)
    return fmt::format("It takes --repeats {} to tell these from it: {}.", fewest_trusted_samples,
                       rows);
  return fmt::format("These could not be told from it: {}.", rows);
}

std::string reason_line(const CompareVerdict& verdict) {
  if (verdict.beaten == nullptr) {
    return fmt::format(
        "Exchanges take {:.0f}% of its time.",
        100 * (verdict.best->measured->shares.pack + verdict.best->measured->shares.wait));
  }
  const Loss loss = main_loss(*verdict.beaten, *verdict.best);
  return fmt::format("Why: of its {} an iteration, {} spends {} more {}.",
                     format_seconds(verdict.beaten->measured->per_iteration.median),
                     choice_text(verdict.beaten->choice), format_seconds(loss.seconds), loss.cause);
}

// Unless told otherwise, `compare` times a stand-in with the narrowest halo, and `run` does
// neither.
std::string unlike_run_line(const Workload& workload, const Comparison& comparison,
                            const Choice& best) {
  const int halo =
      workload.halo(best.decomposition, best.mode, workload.config().decomposition.halo);
  const Corners corners = comparison.names_corners ? best.corners : Corners::automatic;
  const Choice untimed =
      Choice::of(workload, {best.decomposition, halo, {best.mode, best.packing, corners}});
  if (workload.label() != comparison.label) {
    return fmt::format(
        "\nLeft to itself, `run` uses {0} with halo {1}, not {2}.\n"
        "Time that with --set {3} --halos {1}.",
        workload.label(), untimed.halo, comparison.label, comparison.setting_to_match);
  }
  if (comparison.find(untimed) != nullptr) return "";
  return fmt::format(
      "\nLeft to itself, `run` uses halo {0}, which was not timed: add --halos {1},{0}.",
      untimed.halo, best.halo);
}

std::string why_none(const Comparison& comparison) {
  if (comparison.diverged()) return "the solve diverged";
  if (!comparison.bits_agree()) return "no safe mode has the right bits";
  return "each of these modes deadlocks on some tiles, if not on these";
}

}  // namespace

std::string layout_text(const Choice& choice) {
  return tiles_text(choice.decomposition) + (choice.uneven() ? "*" : "");
}

std::string choice_text(const Choice& choice) {
  const bool packs_itself = choice.packing == Packing::automatic;
  return fmt::format("{} {} halo {}{}{}{}", name(choice.mode), layout_text(choice), choice.halo,
                     packs_itself ? "" : " ", packs_itself ? "" : name(choice.packing),
                     phases_text(choice.corners));
}

std::string verdict_text(const Workload& workload, const Comparison& comparison) {
  const CompareVerdict verdict = verdict_on(comparison, workload);
  if (verdict.best == nullptr)
    return fmt::format("Nothing is recommended: {}.", why_none(comparison));
  return fmt::format("The best safe choice, to put in place of the input's:\n\n{}\n\n{}\n{}\n{}{}",
                     choice_toml(workload.config(), comparison, verdict.best->choice),
                     own_choice_line(verdict), tied_line(verdict), reason_line(verdict),
                     unlike_run_line(workload, comparison, verdict.best->choice));
}

}  // namespace halolab::app
