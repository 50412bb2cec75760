#include "halolab/io/trace.hpp"

#include <fmt/format.h>

#include <iterator>
#include <limits>
#include <string_view>

#include "halolab/io/files.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/clock_offset.hpp"

namespace halolab {
namespace {

// Events are formatted directly: as a JSON tree they would take twenty times their size.
std::string naming_event(std::string_view kind, int section, int rank, const std::string& title) {
  return fmt::format(R"({{"name":"{}_name","ph":"M","pid":{},"tid":{},"args":{{"name":"{}"}}}},{})",
                     kind, section, rank, title, '\n');
}

std::string span_events(const Timeline& timeline, int section, int rank, double origin) {
  if (timeline.spans().empty()) return {};
  std::string events = naming_event("thread", section, rank, fmt::format("rank {}", rank));
  for (const Timeline::Span& span : timeline.spans()) {
    const std::string level = span.level == Timeline::no_level
                                  ? ""
                                  : fmt::format(R"(,"args":{{"level":{}}})", span.level);
    fmt::format_to(std::back_inserter(events),
                   R"({{"name":"{}","ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}{}}},{})",
                   name(span.activity), section, rank, 1e6 * (span.begin - origin),
                   1e6 * (span.end - span.begin), level, '\n');
  }
  return events;
}

}  // namespace

std::string section_title(const ModeSpec& mode, const Decomposition& tiles) {
  return fmt::format("{} {}x{}", name(mode), tiles.x.tiles(), tiles.y.tiles());
}

Trace::Trace(const mpi::Communicator& comm, std::size_t sections)
    : comm_(comm), spans_each_(most_trace_spans / sections / comm.size()) {}

void Trace::start_section() const { comm_.timeline().start(spans_each_); }

void Trace::end_section(const std::string& title) {
  Timeline& timeline = comm_.timeline();
  timeline.stop();
  const double offset = mpi::clock_offset(comm_);
  const double my_start = timeline.spans().empty() ? std::numeric_limits<double>::infinity()
                                                   : timeline.spans().front().begin - offset;
  const double origin = comm_.reduced(my_start, MPI_MIN) + offset;
  dropped_ += comm_.reduced(std::uint64_t{timeline.dropped()}, MPI_SUM);

  const int section = ++sections_;
  if (comm_.is_root()) events_ += naming_event("process", section, 0, title);
  for (const std::string& part :
       comm_.gather(span_events(timeline, section, comm_.rank(), origin))) {
    events_ += part;
  }
}

void Trace::write(const std::filesystem::path& file, double latency) const {
  mpi::agree(comm_, [&] {
    if (!comm_.is_root()) return;
    const std::string_view events = std::string_view(events_).substr(0, events_.rfind(','));
    io::write_text_file(
        file,
        fmt::format(R"({{"format_version":1,"command":"trace","displayTimeUnit":"ns",)"
                    R"("dropped_spans":{},"simulated_latency":{},"traceEvents":[{}{}]}}{})",
                    dropped_, latency > 0 ? fmt::to_string(latency) : "null", '\n', events, '\n'));
  });
}

}  // namespace halolab
