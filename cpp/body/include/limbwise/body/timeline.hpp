// Frames at uneven times: checking them, finding unbroken runs, and resampling.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace limbwise::body {

using Times = std::span<const double>;

/// Throws unless the times are finite and rise by at least a microsecond a frame.
void check_times(Times times);

/// Frames `first` to `end - 1`.
struct Run {
  std::size_t first, end;

  std::size_t size() const { return end - first; }
  template <class Values>
  auto of(Values& values) const {
    return std::span(values).subspan(first, size());
  }
};

/// Stretches that begin and end on a usable frame, with at most `longest_gap` seconds between two.
template <class Usable>
std::vector<Run> find_runs(Times times, double longest_gap, Usable usable) {
  std::vector<Run> runs;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!usable(i)) continue;
    if (runs.empty() || times[i] - times[runs.back().end - 1] > longest_gap + 1e-9) {
      runs.push_back({i, i});
    }
    runs.back().end = i + 1;
  }
  return runs;
}

/// How many ticks at `rate`, from the first frame on, cover all frames.
inline std::size_t tick_count(Times times, double rate) {
  return static_cast<std::size_t>(std::ceil((times.back() - times.front()) * rate - 0.25)) + 1;
}

/// Calls `add(frame, weight)` for the frames that make up the value at `time`: linear
/// interpolation where frames are further apart than `step`, and a tent filter where closer.
template <class Add>
void blend_at(Times times, double time, double step, Add add) {
  time = std::min(time, times.back());
  const std::size_t after = std::lower_bound(times.begin(), times.end(), time) - times.begin();
  if (after == 0) return add(after, 1.0);
  // A filter that hung over either end would shift the value in time.
  const double reach = std::min({step, time - times.front(), times.back() - time});
  if (const double gap = times[after] - times[after - 1]; gap >= reach) {
    const double share = (time - times[after - 1]) / gap;
    if (share < 1 - 1e-6) add(after - 1, 1 - share);
    if (share > 1e-6) add(after, share);
    return;
  }
  const auto weight = [&](std::size_t i) { return 1 - std::abs(times[i] - time) / reach; };
  for (std::size_t i = after; i > 0 && weight(i - 1) > 1e-6; --i) add(i - 1, weight(i - 1));
  for (std::size_t i = after; i < times.size() && weight(i) > 1e-6; ++i) add(i, weight(i));
}

/// The share of the timeline that belongs to frame `i`, in seconds; `alone` for a single frame.
inline double frame_span(Times times, std::size_t i, double alone) {
  const std::size_t before = i > 0 ? i - 1 : i, after = std::min(i + 1, times.size() - 1);
  return after > before ? (times[after] - times[before]) / (after - before) : alone;
}

}  // namespace limbwise::body
