#include <fmt/format.h>

#include <vector>

#include "compare/compare.hpp"
#include "halolab/measure/units.hpp"
#include "job/text.hpp"
#include "job/tiles.hpp"

namespace halolab::app {
namespace {

// Tiles or a halo that were not varied must not replace the automatic ones, which may be faster.
std::string choice_toml(const Config& config, const Comparison& comparison, const Choice& best) {
  const DecompositionConfig& own = config.decomposition;
  std::string text = "[decomposition]";
  if (comparison.names_tiles)
    text += fmt::format("\ntiles = \"{}\"", tiles_text(best.decomposition));
  if (!own.x_cells.empty() || !own.y_cells.empty()) {
    text += best.uneven() ? "  # and keep the widths" : "  # and remove x_cells and y_cells";
  }
  if (comparison.names_halo) text += fmt::format("\nhalo = {}", halo_text(best.widths));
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

std::string why_it_stays(const Estimate& ratio_to_best) {
  if (ratio_to_best.median <= 1) return "It is the fastest safe row.";
  return fmt::format(
      "It took {:.2f} times as long as the fastest safe row, but that may be noise.{}",
      ratio_to_best.median, ratio_to_best.noisy() ? " More --repeats may tell." : "");
}

std::string own_choice_line(const Comparison& comparison, const CompareVerdict& verdict) {
  if (verdict.own == nullptr) return "The input's own choice was not among the rows.";
  const Measurement& recommended = *verdict.recommended->measured;
  if (verdict.own == verdict.recommended) return why_it_stays(recommended.ratio_to_best);
  const std::string own = fmt::format("own choice ({})", choice_text(verdict.own->choice));
  if (!verdict.own->measured) return fmt::format("The input's {} deadlocks.", own);
  if (!verdict.own->measured->same_bits) return fmt::format("The input's {} has wrong bits.", own);
  const Measurement& measured = *verdict.own->measured;
  const Estimate ratio = paired_ratio(measured.rounds(), recommended.rounds());
  const char* risk = is_safe(verdict.own->choice.mode) ? "" : " That one can deadlock.";
  if (surely_slower(ratio))
    return fmt::format("It is {:.2f} times as fast as the input's {}.{}", ratio.median, own, risk);
  if (!comparison.loses_bare_exchange(*verdict.own, *verdict.recommended))
    return fmt::format("It is not surely faster than the input's {}.{}", own, risk);
  return fmt::format(
      "Its bare exchange is {:.2f} times as fast as that of the input's {},\n"
      "though their whole steps could not be told apart.{}",
      paired_ratio(measured.bare_rounds(), recommended.bare_rounds()).median, own, risk);
}

// Its mode, and what else it does differently.
std::string variant_text(const Choice& choice, const Choice& best) {
  std::string text(name(choice.mode));
  if (choice.decomposition != best.decomposition) text += " " + layout_text(choice);
  if (choice.halo != best.halo) text += " halo " + halo_text(choice.widths);
  if (choice.packing != best.packing) text += fmt::format(" {}", name(choice.packing));
  if (choice.corners != best.corners) text += fmt::format(" in {}", name(choice.corners));
  return text;
}

std::string tied_line(const Comparison& comparison, const CompareVerdict& verdict) {
  if (verdict.tied.empty()) {
    return comparison.imitates_code
               ? "No other safe row is as fast in both its steps and its bare exchange."
               : "No other safe row is as fast.";
  }
  std::vector<std::string> variants;
  for (const ComparedRow* row : verdict.tied)
    variants.push_back(variant_text(row->choice, verdict.recommended->choice));
  const std::string rows = abridged(variants, 5, ", ", ", {} more");
  if (std::ssize(verdict.recommended->measured->samples) < fewest_trusted_samples)
    return fmt::format("It takes --repeats {} to tell these from it: {}.", fewest_trusted_samples,
                       rows);
  return fmt::format("These could not be told from it: {}.", rows);
}

std::string exchange_line(const Measurement& row) {
  return fmt::format("Packing and waiting take {:.0f}% of its time, and a bare exchange {}.",
                     100 * (row.shares.pack + row.shares.wait),
                     format_seconds(row.per_bare_exchange.median));
}

std::string reason_line(const CompareVerdict& verdict, std::string_view iteration) {
  if (verdict.rival == nullptr) return "";
  const std::optional<Loss> loss = main_loss(*verdict.rival, *verdict.recommended);
  if (!loss) return "";
  return fmt::format("\nWhy: of its {} per {}, {} spends {} more {}.",
                     format_seconds(verdict.rival->measured->per_iteration.median), iteration,
                     choice_text(verdict.rival->choice), format_seconds(loss->seconds),
                     loss->cause);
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
  return fmt::format("{} {} halo {}{}{}{}", name(choice.mode), layout_text(choice),
                     halo_text(choice.widths), packs_itself ? "" : " ",
                     packs_itself ? "" : name(choice.packing), phases_text(choice.corners));
}

std::string verdict_text(const Workload& workload, const Comparison& comparison) {
  const CompareVerdict verdict = verdict_on(comparison);
  if (verdict.recommended == nullptr)
    return fmt::format("Nothing is recommended: {}.", why_none(comparison));
  const ComparedRow& row = *verdict.recommended;
  return fmt::format("{}:\n\n{}\n\n{}\n{}\n{}{}{}",
                     row.is_own_choice() ? "The input's own choice can stay"
                                         : "The best safe choice, to put in place of the input's",
                     choice_toml(workload.config(), comparison, row.choice),
                     own_choice_line(comparison, verdict), tied_line(comparison, verdict),
                     exchange_line(*row.measured), reason_line(verdict, comparison.iteration_noun),
                     unlike_run_line(workload, comparison, row.choice));
}

}  // namespace halolab::app
