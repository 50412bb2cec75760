#include "compare/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "compare/output.hpp"
#include "halolab/input/layout.hpp"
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
  return text + fmt::format("\n\n[exchange]\nmode = \"{}\"\npacking = \"{}\"", name(best.mode),
                            name(best.packing));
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
  return text;
}

std::string tied_line(const CompareVerdict& verdict) {
  constexpr std::size_t most_named = 5;
  const std::vector<const ComparedRow*>& tied = verdict.tied;
  if (tied.empty()) return "No other safe row is as fast.";
  std::vector<std::string> rows;
  for (std::size_t n = 0; n < std::min(tied.size(), most_named); ++n) {
    rows.push_back(variant_text(tied[n]->choice, verdict.best->choice));
  }
  if (tied.size() > most_named) rows.push_back(fmt::format("{} more", tied.size() - most_named));
  if (std::ssize(verdict.best->measured->rounds) < fewest_trusted_samples) {
    return fmt::format("It takes --repeats {} to tell these from it: {}.", fewest_trusted_samples,
                       fmt::join(rows, ", "));
  }
  return fmt::format("These could not be told from it: {}.", fmt::join(rows, ", "));
}

std::string cause_text(Cause cause, const Measurement& slower, const Measurement& faster) {
  switch (cause) {
    case Cause::waiting:
      return slower.exchanges == faster.exchanges
                 ? "waiting for messages"
                 : fmt::format("waiting for messages, in {} against {}",
                               counted(slower.exchanges, "exchange"), faster.exchanges);
    case Cause::imbalance:
      return fmt::format("waiting for a rank that computes {:.2f} times as long as the mean",
                         slower.imbalance);
    case Cause::packing:
      return "packing and unpacking messages";
    case Cause::reductions:
      return "in reductions";
    case Cause::redundant_work:
      return "computing, as its wider halo repeats more of the neighbours' work";
    case Cause::memory_traffic:
      return "computing, as its narrower halo makes more passes over memory";
    case Cause::computing:
      break;
  }
  return "computing the same cells";
}

std::string reason_line(const CompareVerdict& verdict) {
  if (verdict.beaten == nullptr) {
    return fmt::format(
        "Exchanges take {:.0f}% of its time.",
        100 * (verdict.best->measured->shares.pack + verdict.best->measured->shares.wait));
  }
  const Measurement& slower = *verdict.beaten->measured;
  const Loss loss = main_loss(*verdict.beaten, *verdict.best);
  return fmt::format("Why: of its {} an iteration, {} spends {} more {}.",
                     format_seconds(slower.per_iteration.median),
                     choice_text(verdict.beaten->choice), format_seconds(loss.seconds),
                     cause_text(loss.cause, slower, *verdict.best->measured));
}

// `compare` times Jacobi with a halo of 1 unless told otherwise, and `run` does neither.
std::string unlike_run_line(const Config& config, const Comparison& comparison,
                            const Choice& best) {
  Config as_run = config;
  as_run.exchange.options.mode = best.mode;
  Choice untimed = best;
  untimed.halo = chosen_halo(as_run, best.decomposition);
  const Method method = config.method().name;
  if (method != comparison.method) {
    return fmt::format(
        "\nLeft to itself, `run` uses {0} with halo {1}, not {2}.\n"
        "Time that with --set solver.method={0} --halos {1}.",
        name(method), untimed.halo, name(comparison.method));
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
  return fmt::format("{} {} halo {}{}{}", name(choice.mode), layout_text(choice), choice.halo,
                     packs_itself ? "" : " ", packs_itself ? "" : name(choice.packing));
}

std::string verdict_text(const Config& config, const Comparison& comparison) {
  const CompareVerdict verdict = verdict_on(comparison, config);
  if (verdict.best == nullptr)
    return fmt::format("Nothing is recommended: {}.", why_none(comparison));
  return fmt::format("The best safe choice, to put in place of the input's:\n\n{}\n\n{}\n{}\n{}{}",
                     choice_toml(config, comparison, verdict.best->choice),
                     own_choice_line(verdict), tied_line(verdict), reason_line(verdict),
                     unlike_run_line(config, comparison, verdict.best->choice));
}

}  // namespace halolab::app
