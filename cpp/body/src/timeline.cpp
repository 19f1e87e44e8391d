#include "limbwise/body/timeline.hpp"

#include "limbwise/runtime/errors.hpp"

namespace limbwise::body {

void check_times(Times times) {
  require(!times.empty(), "there are no frames");
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!(std::abs(times[i]) < 1e10)) {
      throw InputError("the time of frame " + std::to_string(i) + " is not a number of seconds");
    }
    if (i > 0 && times[i] - times[i - 1] < 1e-6) {
      throw InputError("times must increase, but frame " + std::to_string(i) +
                       " is not after frame " + std::to_string(i - 1));
    }
  }
}

}  // namespace limbwise::body
