#include "halolab/io/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "halolab/io/files.hpp"
#include "halolab/mpi/agree.hpp"
#include "halolab/mpi/clock_offset.hpp"

namespace halolab {
namespace {

using TraceJson = nlohmann::ordered_json;

// Each event becomes text at once: as one JSON tree they would take twenty times their size.
std::string line_of_event(const TraceJson& event) { return event.dump() + ",\n"; }

std::string naming_event(const char* name, int section, int rank, const std::string& title) {
  return line_of_event(
      {{"name", name}, {"ph", "M"}, {"pid", section}, {"tid", rank}, {"args", {{"name", title}}}});
}

// Rounding to the nanosecond keeps the file short.
double microseconds(double seconds) { return std::round(1e9 * seconds) / 1e3; }

std::string span_events(const Timeline& timeline, int section, int rank, double origin) {
  if (timeline.spans().empty()) return {};
  std::string events = naming_event("thread_name", section, rank, fmt::format("rank {}", rank));
  for (const Timeline::Span& span : timeline.spans()) {
    TraceJson event{{"name", name(span.activity)},
                    {"ph", "X"},
                    {"pid", section},
                    {"tid", rank},
                    {"ts", microseconds(span.begin - origin)},
                    {"dur", microseconds(span.end - span.begin)}};
    if (span.level != Timeline::no_level) event["args"]["level"] = span.level;
    events += line_of_event(event);
  }
  return events;
}

// A few ranks with whole iterations tell more than all ranks with a part of the first.
int ranks_to_trace(int ranks, std::size_t sections) {
  constexpr std::size_t fewest_spans = 300;
  constexpr int fewest_ranks = 16;
  const auto room = static_cast<int>(most_trace_spans / sections / fewest_spans);
  return std::min(ranks, std::max(room, fewest_ranks));
}

int busiest_rank(const mpi::Communicator& comm) {
  const double busy =
      comm.timeline().total(Activity::compute) + comm.timeline().total(Activity::delay);
  return static_cast<int>(comm.max_location({busy, comm.rank()}, comm.size()).index);
}

}  // namespace

std::vector<int> traced_ranks(int ranks, int room, int busiest) {
  const std::int64_t spread = room / 2;
  std::set<int> traced{busiest};
  for (int n = 0; n < spread; ++n)
    traced.insert(static_cast<int>(n * std::int64_t{ranks} / spread));
  for (int distance = 1; distance < ranks && std::ssize(traced) < room; ++distance) {
    for (const int rank : {busiest - distance, busiest + distance}) {
      if (rank >= 0 && rank < ranks && std::ssize(traced) < room) traced.insert(rank);
    }
  }
  return {traced.begin(), traced.end()};
}

std::string section_title(const ModeSpec& mode, const Decomposition& tiles) {
  return fmt::format("{} {}x{}", name(mode), tiles.x.tiles(), tiles.y.tiles());
}

Trace::Trace(const mpi::Communicator& comm, std::size_t sections)
    : comm_(comm),
      ranks_traced_(ranks_to_trace(comm.size(), sections)),
      spans_each_(most_trace_spans / sections / ranks_traced_) {}

void Trace::start_section() const { comm_.timeline().start(spans_each_); }

void Trace::end_section(const std::string& title) {
  Timeline& timeline = comm_.timeline();
  timeline.stop();
  const double offset = mpi::clock_offset(comm_);
  const double my_start = timeline.spans().empty() ? std::numeric_limits<double>::infinity()
                                                   : timeline.spans().front().begin - offset;
  const double origin = comm_.reduced(my_start, MPI_MIN) + offset;
  const std::vector<int> traced = traced_ranks(comm_.size(), ranks_traced_, busiest_rank(comm_));
  const bool is_traced = std::binary_search(traced.begin(), traced.end(), comm_.rank());
  const std::uint64_t dropped = timeline.dropped() + (is_traced ? 0 : timeline.spans().size());
  dropped_ += comm_.reduced(dropped, MPI_SUM);

  const int section = ++sections_;
  if (comm_.is_root()) events_ += naming_event("process_name", section, 0, title);
  const std::string mine = is_traced ? span_events(timeline, section, comm_.rank(), origin) : "";
  for (const std::string& part : comm_.gather(mine)) events_ += part;
}

void Trace::write(const std::filesystem::path& file, double latency) const {
  mpi::on_root(comm_, [&] {
    const TraceJson frame{{"format_version", 1},
                          {"command", "trace"},
                          {"displayTimeUnit", "ns"},
                          {"ranks", comm_.size()},
                          {"dropped_spans", dropped_},
                          {"simulated_latency", latency > 0 ? TraceJson(latency) : TraceJson()},
                          {"traceEvents", TraceJson::array()}};
    std::string text = frame.dump() + '\n';
    text.insert(text.rfind(']'), events_, 0, events_.rfind(','));
    io::write_text_file(file, text);
  });
}

}  // namespace halolab
