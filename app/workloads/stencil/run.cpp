#include <fmt/format.h>

#include <array>

#include "job/note_timer.hpp"
#include "job/text.hpp"
#include "job/tiles.hpp"
#include "workloads/stencil/stepper.hpp"

namespace halolab::app {
namespace {

std::string fields_line(const WorkloadConfig& table) {
  std::vector<std::string> groups;
  for (const FieldGroup& group : table.fields) {
    groups.push_back(fmt::format("{} {}{}", group.count, name(group.type),
                                 group.levels > 1 ? " of " + counted(group.levels, "level") : ""));
  }
  return fmt::format("{}; {} bytes a cell, under a {} of radius {}",
                     abridged(groups, 6, ", ", " and {} more groups"), table.cell_bytes(),
                     name(table.stencil), table.radius);
}

class StencilRun final : public Run {
 public:
  StencilRun(const StencilCode& code, const RunContext& context) : code_(code), context_(context) {}

  void read_input() override {
    if (context_.flags.restart) context_.job.note("Starting afresh: a workload has no checkpoint");
  }
  void set_up() override { stepper_.emplace(context_.job.comm(), code_, context_.distribution); }

  void iterate() override {
    NoteTimer timer;
    stepper_.value().iterate([&] {
      if (timer.is_due() && !context_.abandoned()) {
        context_.job.note(
            fmt::format("step {} of {}", stepper_->steps_done(), code_.table().steps));
      }
      return context_.stop_wanted();
    });
  }

  RunResult finish() override {
    RunResult result{stepper_.value().ending()};
    result.headline =
        fmt::format("{} {}", result.status == Status::completed ? "completed" : "interrupted after",
                    counted(result.iterations, "step"));
    result.add_line("fields", "{}", fields_line(code_.table()));
    describe_land(result);
    describe_reduction(result);
    result.add_line("checksum", "{:016x}", result.checksum);
    return result;
  }

 private:
  void describe_land(RunResult& result) const {
    const Decomposition& tiles = context_.distribution.decomposition;
    const ActiveCells& active = code_.active();
    result.keys["active_cells"] = active.count();
    if (context_.job.is_root()) result.keys.update(dropped_tiles_json(tiles));
    if (active.are_all()) return;
    result.add_line(
        "active", "{:.3g}% of the cells; {} of the {} tiles dropped{}",
        100.0 * static_cast<double>(active.count()) / static_cast<double>(tiles.box().cells()),
        tiles.dropped_tiles(), tiles.ranks() + tiles.dropped_tiles(), dropped_tiles_picture(tiles));
  }

  void describe_reduction(RunResult& result) const {
    result.keys["largest"] = nullptr;
    const std::optional<mpi::Located>& largest = stepper_.value().largest();
    if (!largest) return;
    const int nx = code_.config().grid.x.cells;
    const std::array cell{largest->index % nx, largest->index / nx};
    result.keys["largest"] = {{"value", largest->value}, {"cell", cell}};
    result.add_line("reduced", "every {}; last found {:.9f} in cell ({})",
                    counted(code_.table().reduce_every, "step"), largest->value,
                    fmt::join(cell, ", "));
  }

  const StencilCode& code_;
  const RunContext context_;
  std::optional<Stepper> stepper_;
};

}  // namespace

std::unique_ptr<Run> StencilCode::start_run(const RunContext& context) const {
  return std::make_unique<StencilRun>(*this, context);
}

}  // namespace halolab::app
