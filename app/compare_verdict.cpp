#include "halolab/study/compare_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "compare_output.hpp"
#include "halolab/input/layout.hpp"
#include "halolab/measure/units.hpp"
#include "halolab/solver/needs.hpp"
#include "text.hpp"

namespace halolab::app {
namespace {

std::string choice_toml(const Choice& choice) {
  return fmt::format(
      "[decomposition]\ntiles = \"{}\"\nhalo = {}\n\n[exchange]\nmode = \"{}\"\npacking = \"{}\"",
      tiles_text(choice.decomposition), choice.halo, name(choice.mode), name(choice.packing));
}

std::string own_choice_line(const CompareVerdict& verdict) {
  if (verdict.own == nullptr) return "The input's own choice was not among the rows.";
  if (verdict.own == verdict.best) return "That is the input's own choice.";
  const std::string own = fmt::format("own choice ({})", choice_text(verdict.own->choice));
  if (!verdict.own->measured) return fmt::format("The input's {} deadlocks.", own);
  const Estimate& ratio = verdict.own->measured->ratio_to_best;
  if (surely_slower(ratio)) {
    return fmt::format("It is {:.2f} times as fast as the input's {}.", ratio.median, own);
  }
  return fmt::format("It is not surely faster than the input's {}{}.", own,
                     is_safe(verdict.own->choice.mode) ? "" : ", but that one can deadlock");
}

// Its mode, and what else it does differently.
std::string variant_text(const Choice& choice, const Choice& best) {
  std::string text(name(choice.mode));
  if (choice.decomposition != best.decomposition) text += " " + tiles_text(choice.decomposition);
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
        "No row is surely slower than it, and exchanges take {:.0f}% of its time.",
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
std::string unlike_run_lines(const Config& config, const Comparison& comparison,
                             const Choice& best) {
  std::string text;
  const Method method = chosen_method(config.solver, config.varying_k());
  if (method != comparison.method) {
    text += fmt::format("\n`run` would use {0}, not {1}: time it with --set solver.method={0}.",
                        name(method), name(comparison.method));
  }
  Config as_run = config;
  as_run.exchange.options.mode = best.mode;
  Choice untimed = best;
  untimed.halo = chosen_halo(as_run, best.decomposition);
  if (comparison.find(untimed) == nullptr) {
    text += fmt::format("\n`run` would use halo {0}, which was not timed: add --halos {1},{0}.",
                        untimed.halo, best.halo);
  }
  return text;
}

}  // namespace

std::string choice_text(const Choice& choice) {
  const bool packs_itself = choice.packing == Packing::automatic;
  return fmt::format("{} {} halo {}{}{}", name(choice.mode), tiles_text(choice.decomposition),
                     choice.halo, packs_itself ? "" : " ",
                     packs_itself ? "" : name(choice.packing));
}

std::string verdict_text(const Config& config, const Comparison& comparison) {
  const CompareVerdict verdict = verdict_on(comparison, config);
  if (verdict.best == nullptr) return "No row is both safe and right, so none is recommended.";
  return fmt::format("The best safe choice, for the input file:\n\n{}\n\n{}\n{}\n{}{}",
                     choice_toml(verdict.best->choice), own_choice_line(verdict),
                     tied_line(verdict), reason_line(verdict),
                     unlike_run_lines(config, comparison, verdict.best->choice));
}

}  // namespace halolab::app
