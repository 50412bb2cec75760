#include "halolab/input/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <sstream>
#include <tuple>

#include "halolab/exchange/deadlock/cycle.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

constexpr std::size_t most_steps_of_a_mode = 100;
constexpr std::array parities{Parity::even, Parity::odd};

// One element of the list.
struct StepText {
  Entry entry;
  std::size_t number;  // from 1

  std::string title() const { return fmt::format("step {}, {}", number, in_quotes(entry.text())); }
  [[noreturn]] void refuse(std::string_view reason) const {
    entry.refuse(fmt::format("{}: {}", title(), reason));
  }
  // The index of `word` among the words of its kind.
  std::size_t choice(const std::string& word, std::string_view kind,
                     const std::vector<std::string>& known) const {
    const auto found = std::find(known.begin(), known.end(), word);
    if (found == known.end())
      refuse(fmt::format("{} is not a {}; {}", in_quotes(word), kind, suggestion(word, known)));
    return found - known.begin();
  }
};

Call call_named(const StepText& step, const std::string& word) {
  if (word == "even" || word == "odd")
    step.refuse("needs a colon, as in \"" + word + ": send left\"");
  constexpr std::array calls{Call::send,  Call::ssend,    Call::isend,    Call::issend, Call::recv,
                             Call::irecv, Call::sendrecv, Call::wait_all, Call::compute};
  return calls[step.choice(
      word, "call",
      {"send", "ssend", "isend", "issend", "recv", "irecv", "sendrecv", "waitall", "compute"})];
}

std::vector<Side> sides_named(const StepText& step, const std::string& word) {
  step.choice(word, "side", {"left", "right", "bottom", "top", "corners", "all"});
  if (const auto edge = from_name<Side>(word)) return {*edge};
  return {all_sides.begin() + (word == "all" ? 0 : edges.size()), all_sides.end()};
}

// With several sides, each call shifts one way: it receives from opposite where it sends.
std::vector<OwnCall> sendrecv_calls(const StepText& step, const std::vector<std::string>& sides) {
  if (sides.size() != 2)
    step.refuse(R"(sendrecv takes two sides, to and from, as in "sendrecv left right")");
  const std::vector<Side> to = sides_named(step, sides[0]);
  const std::vector<Side> from = sides_named(step, sides[1]);
  if (to.size() == 1 && from.size() == 1) return {{Call::sendrecv, to[0], from[0]}};
  if (to != from)
    step.refuse(R"(corners and all pair only with themselves, as in "sendrecv all all")");
  std::vector<OwnCall> calls;
  for (const Side side : to) calls.push_back({Call::sendrecv, side, opposite(side)});
  return calls;
}

std::vector<OwnCall> transfer_calls(const StepText& step, Call call,
                                    const std::vector<std::string>& sides) {
  if (sides.empty()) step.refuse("needs a side: left, right, bottom, top, corners or all");
  std::vector<OwnCall> calls;
  for (const std::string& word : sides) {
    for (const Side side : sides_named(step, word)) {
      OwnCall& added = calls.emplace_back(OwnCall{call});
      (call == Call::recv || call == Call::irecv ? added.from : added.to) = side;
    }
  }
  return calls;
}

std::vector<OwnCall> calls_in(const StepText& step) {
  std::string text = normalised(step.entry.text());
  std::optional<Parity> parity;
  if (const std::size_t colon = text.find(':'); colon != std::string::npos) {
    parity = parities[step.choice(normalised(text.substr(0, colon)), "parity", {"even", "odd"})];
    text.erase(0, colon + 1);
  }
  std::istringstream words(text);
  std::string first;
  words >> first;
  const Call call = call_named(step, first);
  const std::vector<std::string> sides(std::istream_iterator<std::string>(words), {});
  if (call == Call::wait_all || call == Call::compute) {
    if (!parity && sides.empty()) return {{call}};
    step.refuse(fmt::format("{0} takes no side, and so no parity; write \"{0}\" alone", first));
  }
  std::vector<OwnCall> calls =
      call == Call::sendrecv ? sendrecv_calls(step, sides) : transfer_calls(step, call, sides);
  for (OwnCall& each : calls) each.parity = parity;
  return calls;
}

// As in "send to left on odd tiles". A step names the corners only together.
std::string message_text(Role role, Side side, std::optional<Parity> only = {}) {
  return fmt::format("{} {}{}", role == Role::sender ? "send to" : "receive from",
                     is_corner(side) ? "the corners" : name(side),
                     only ? fmt::format(" on {} tiles", name(*only)) : "");
}

// Which step sends or receives each message of a tile, for either parity.
class MessageLedger {
 public:
  void enter(const StepText& step, const OwnCall& call) {
    if (call.call == Call::wait_all) pending_.reset();
    if (call.to) enter(step, call, Role::sender, *call.to);
    if (call.from) enter(step, call, Role::receiver, *call.from);
  }

  void refuse_if_incomplete(const StepText& last) const {
    for (const Side side : all_sides) {
      for (const Role role : {Role::sender, Role::receiver}) refuse_if_missing(role, side, last);
    }
    if (!pending_) return;
    pending_->step->refuse(
        fmt::format(R"(its {} is pending at the end; add "waitall" after it)", pending_->message));
  }

 private:
  struct Pending {
    const StepText* step;
    std::string message;
  };

  const StepText* step_of(Role role, Side side, Parity parity) const {
    const auto found = steps_.find({role, side, parity});
    return found != steps_.end() ? found->second : nullptr;
  }
  const StepText* any_step_of(Role role, Side side) const {
    const StepText* even = step_of(role, side, Parity::even);
    return even != nullptr ? even : step_of(role, side, Parity::odd);
  }

  void enter(const StepText& step, const OwnCall& call, Role role, Side side) {
    for (const Parity parity : parities) {
      if (call.parity.value_or(parity) != parity) continue;
      if (const StepText* earlier = step_of(role, side, parity)) {
        const bool on_all =
            !call.parity && step_of(role, side, Parity::even) == step_of(role, side, Parity::odd);
        step.refuse(
            fmt::format("repeats the {} of {}; each message goes once",
                        message_text(role, side, on_all ? std::nullopt : std::optional(parity)),
                        earlier->title()));
      }
      steps_[{role, side, parity}] = &step;
    }
    if (!is_blocking(call.call) && !pending_)
      pending_ = {&step, message_text(role, side, call.parity)};
  }

  // It blames the step that shows the gap best: the other parity's, or the peer's, or the last.
  void refuse_if_missing(Role role, Side side, const StepText& last) const {
    const StepText* even = step_of(role, side, Parity::even);
    const StepText* odd = step_of(role, side, Parity::odd);
    if (even != nullptr && odd != nullptr) return;
    if (const StepText* other = any_step_of(role, side)) {
      const Parity served = even != nullptr ? Parity::even : Parity::odd;
      const Parity missed = even != nullptr ? Parity::odd : Parity::even;
      other->refuse(fmt::format("is only for {} tiles, and the {} is missing; add a step for it",
                                name(served), message_text(role, side, missed)));
    }
    const Role peers = role == Role::sender ? Role::receiver : Role::sender;
    if (const StepText* partner = any_step_of(peers, opposite(side))) {
      partner->refuse(fmt::format("its {} needs a {}, which is missing; add a step for it",
                                  message_text(peers, opposite(side)), message_text(role, side)));
    }
    if (is_corner(side)) return;  // phases can fill the corners
    last.refuse(
        fmt::format("is the last, and the {} is missing; a pattern serves all four sides, even "
                    "those that a tile may lack",
                    message_text(role, side)));
  }

  std::map<std::tuple<Role, Side, Parity>, const StepText*> steps_;
  std::optional<Pending> pending_;  // the first since the last waitall
};

}  // namespace

std::vector<OwnCall> read_steps(const Entry& list) {
  const std::vector<Entry> elements = list.elements(R"(["isend all", "recv all", "waitall"])");
  if (elements.empty() || elements.size() > most_steps_of_a_mode)
    list.refuse(
        fmt::format("must have 1 to {} steps, not {}", most_steps_of_a_mode, elements.size()));
  std::vector<StepText> steps;
  for (const Entry& element : elements) {
    if (!element.is_text())
      element.expect(fmt::format(R"(text such as "send left" in step {})", steps.size() + 1));
    steps.push_back({element, steps.size() + 1});
  }
  std::vector<OwnCall> calls;
  MessageLedger ledger;
  for (const StepText& step : steps) {
    for (const OwnCall& call : calls_in(step)) ledger.enter(step, calls.emplace_back(call));
  }
  ledger.refuse_if_incomplete(steps.back());
  return calls;
}

}  // namespace halolab
