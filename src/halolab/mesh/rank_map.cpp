#include "halolab/mesh/rank_map.hpp"

#include <algorithm>
#include <utility>

namespace halolab {

RankMap::RankMap(std::vector<int> rank_at_place) {
  if (std::is_sorted(rank_at_place.begin(), rank_at_place.end())) return;
  std::vector<int> places(rank_at_place.size());
  for (int place = 0; place < std::ssize(places); ++place) places[rank_at_place[place]] = place;
  tables_ = std::make_shared<const Tables>(Tables{std::move(rank_at_place), std::move(places)});
}

bool RankMap::operator==(const RankMap& other) const {
  return tables_ == other.tables_ ||
         (tables_ && other.tables_ && tables_->ranks == other.tables_->ranks);
}

}  // namespace halolab
