#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>

namespace halolab {

// Predicts the next of a sequence of small numbers: the one that followed the latest 16 when they
// last occurred, or else the latest again. So it soon learns the loop of a program that takes turns
// with a few kinds of exchange.
class Predictor {
 public:
  // 0 at first.
  std::size_t next() const { return next_; }

  void record(std::size_t number) {
    if (number != next_) {
      if (followers_.size() == most_followers) followers_.clear();
      followers_[recent_] = number;
    }
    recent_ = recent_ << 4U | number % 16;
    const auto known = followers_.find(recent_);
    next_ = known != followers_.end() ? known->second : number;
  }

 private:
  static constexpr std::size_t most_followers = 4096;  // which a sequence without a loop would pass

  std::uint64_t recent_ = 0;                                  // the latest numbers, 4 bits each
  std::unordered_map<std::uint64_t, std::size_t> followers_;  // by `recent_`
  std::size_t next_ = 0;
};

}  // namespace halolab
