#include "halolab/exchange/forecast.hpp"

#include "halolab/error.hpp"

namespace halolab {
namespace {

Forecast forecast_by(const Simulator& simulator, std::int64_t eager_limit,
                     const Interconnect& interconnect) {
  Forecast result;
  result.expected = simulator.play(eager_limit, interconnect);
  result.unbuffered =
      result.expected.has_buffered ? simulator.play_unbuffered(interconnect) : result.expected;
  if (!result.unbuffered.deadlocks()) return result;
  result.verdict = result.expected.deadlocks() ? Verdict::deadlock : Verdict::unsafe;
  return result;
}

}  // namespace

Forecast forecast(const Pattern& pattern, const ModeSpec& mode, std::int64_t eager_limit,
                  const Interconnect& interconnect) {
  try {
    return forecast_by(Simulator(pattern, mode), eager_limit, interconnect);
  } catch (const Error& error) {
    Forecast result;
    result.verdict = Verdict::faulty;
    result.fault = error.what();
    return result;
  }
}

}  // namespace halolab
