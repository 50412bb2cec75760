#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>

namespace halolab {

// Predicts the next of a sequence of sizes: the one that followed the latest 16 when they last
// occurred, or else the latest again. So it soon learns the loop of a program that takes turns with
// a few kinds of exchange.
class SizePredictor {
 public:
  // 0 at first.
  std::size_t next() const {
    const auto known = followers_.find(recent_);
    return known != followers_.end() ? known->second : latest_;
  }

  void record(std::size_t size) {
    if (size != next()) {
      if (followers_.size() == most_followers) followers_.clear();
      followers_[recent_] = size;
    }
    const std::uint64_t number = numbers_.try_emplace(size, numbers_.size()).first->second;
    recent_ = recent_ << 4U | number % 16;
    latest_ = size;
  }

 private:
  static constexpr std::size_t most_followers = 4096;  // which a sequence without a loop would pass

  std::unordered_map<std::size_t, std::uint64_t> numbers_;  // of the sizes, as they first occurred
  std::uint64_t recent_ = 0;                                // the latest numbers, 4 bits each
  std::size_t latest_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> followers_;  // by `recent_`
};

}  // namespace halolab
