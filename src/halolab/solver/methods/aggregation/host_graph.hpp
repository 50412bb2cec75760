#pragma once

#include "halolab/solver/methods/aggregation/border.hpp"

namespace halolab::aggregation {

// A level's operator on the host, where the next level is made from it. The finest level is one
// too, without further unknowns or listed links.
struct HostGraph {
  Decomposition tiles;
  std::int64_t total_unknowns;  // of all ranks
  int reach;                    // no link leads more cells away, along x or y
  Patches patches;              // within which its unknowns may merge across blocks
  Numbering numbering;
  Border border;
  bool has_inner_sinks;  // the finest level has others than its walls, on any rank

  // As in a Graph. An array that would hold nothing but zeros may be empty.
  HostArray<double> west{};
  HostArray<double> south{};
  HostArray<double> sink{};
  HostArray<double> weight{};
  HostArray<LinkPair> links{};
  HostArray<int> first_link{};  // by place, and one more
  // Faces that lead out of this are walls. Below the finest level, those have become sinks.
  Box domain{unbounded, unbounded};

  const CellOrder& order() const { return numbering.order(); }
  const Box& tile() const { return order().tile(); }
  SinklessGrid faces() const { return {west.data(), south.data()}; }
  double sink_of(int unknown) const { return sink.size() > 0 ? sink(unknown) : 0.0; }
  Range links_at(const Range& places) const {
    if (links.size() == 0) return {};
    return {first_link(places.begin), first_link(places.end)};
  }

  // Of the tile's unknowns, so that the sum over all ranks has each link twice.
  std::int64_t count_links() const;

  // Calls `use` with the right kind of grid.
  template <class Use>
  void visit_grid(const Use& use) const {
    sink.size() > 0 ? use(GridWithSinks{faces(), sink.data()}) : use(faces());
  }

  // Calls `visit(own unknown, far unknown, step, coupling)` for the links of a cell's unknowns.
  template <class Visit>
  [[gnu::always_inline]] void visit_links(const Site& at, const Visit& visit) const {
    const Stencil a = faces()(at);
    visit(at.own, at.west, Offset{-1, 0}, a.west);
    visit(at.own, at.east, Offset{1, 0}, a.east);
    visit(at.own, at.south, Offset{0, -1}, a.south);
    visit(at.own, at.north, Offset{0, 1}, a.north);
    const Range listed = links_at({at.own, at.own + 1});
    for (int n = listed.begin; n < listed.end; ++n) {
      const LinkPair& pair = links(n);
      for (int each = 0; each < (pair.coupling[1] > 0 ? 2 : 1); ++each) {
        visit(pair.own, pair.far[each], Offset{pair.step[each].x, pair.step[each].y},
              pair.coupling[each]);
      }
    }
  }
};

}  // namespace halolab::aggregation
