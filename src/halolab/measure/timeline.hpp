#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "halolab/measure/clock.hpp"
#include "halolab/measure/span_sampler.hpp"
#include "halolab/names.hpp"

namespace halolab {

enum class Activity { compute, pack, send, receive, wait, reduce, delay };

constexpr auto names(Activity) {
  return std::array{"compute", "pack", "send", "receive", "wait", "reduce", "delay"};
}

// What one rank spent its time on. Until it is switched on, a span costs two branches.
class Timeline {
 public:
  static constexpr int no_level = -1;

  struct Span {
    Activity activity;
    int level;  // of multigrid, from 0 for the finest grid
    double begin;
    double end;
  };

  // Times an activity from here to the end of the scope. Scopes do not nest.
  class [[nodiscard]] Scope {
   public:
    Scope(Timeline& timeline, Activity activity)
        : timeline_(timeline.times_next(activity) ? &timeline : nullptr),
          activity_(activity),
          begin_(timeline_ != nullptr ? wall_seconds() : 0.0) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (timeline_ != nullptr) timeline_->add(activity_, begin_);
    }

   private:
    Timeline* timeline_;
    Activity activity_;
    double begin_;
  };

  // Starts afresh. Totals cover every span; only the first `capacity` spans are kept.
  void start(std::size_t capacity) {
    *this = {};
    on_ = true;
    capacity_ = capacity;
    spans_.reserve(capacity);
  }
  // Starts afresh, at a cost that any run can bear. It keeps no spans and does not count as on.
  // The totals are estimates, and leave out `compute`.
  void start_sampling() {
    *this = {};
    sampler_ = {wall_seconds(), seconds_to_read_clock()};
  }
  void stop() {
    on_ = false;
    sampler_ = {};
  }
  bool on() const { return on_; }
  // The spans to come get this level.
  void set_level(int level) { level_ = level; }

  double total(Activity activity) const { return totals_[static_cast<std::size_t>(activity)]; }
  const std::vector<Span>& spans() const { return spans_; }
  std::size_t dropped() const { return dropped_; }

 private:
  bool times_next(Activity activity) {
    return on_ || (activity != Activity::compute && sampler_.chooses_next());
  }

  // It stays out of line, so that a scope is small enough to be inlined.
  [[gnu::noinline]] void add(Activity activity, double begin) {
    const Span span{activity, level_, begin, wall_seconds()};
    totals_[static_cast<std::size_t>(activity)] +=
        on_ ? span.end - span.begin : sampler_.weigh(span.begin, span.end);
    if (!on_) return;
    if (spans_.size() < capacity_) {
      spans_.push_back(span);
    } else {
      ++dropped_;
    }
  }

  bool on_ = false;
  SpanSampler sampler_;
  int level_ = no_level;
  std::size_t capacity_ = 0;
  std::size_t dropped_ = 0;
  std::array<double, names(Activity{}).size()> totals_{};
  std::vector<Span> spans_;
};

}  // namespace halolab
