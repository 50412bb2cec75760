#pragma once

#include <memory>
#include <vector>

namespace halolab {

// Which rank sits at each place, where place = px * row + column. Copies are cheap.
class RankMap {
 public:
  RankMap() = default;  // rank n at place n
  explicit RankMap(std::vector<int> rank_at_place);

  int rank_at(int place) const { return tables_ ? tables_->ranks[place] : place; }
  int place_of(int rank) const { return tables_ ? tables_->places[rank] : rank; }

  bool operator==(const RankMap& other) const;

 private:
  struct Tables {
    std::vector<int> ranks;
    std::vector<int> places;
  };

  std::shared_ptr<const Tables> tables_;
};

}  // namespace halolab
