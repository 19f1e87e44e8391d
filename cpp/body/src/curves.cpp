#include "limbwise/body/curves.hpp"

#include <algorithm>
#include <cmath>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::body {

std::vector<Row> turning_points(Curve values, Curve prominence) {
  require(prominence.size() == values.size(), "there must be one least size for each value");
  const Row count = std::ssize(values);
  const auto at = [&](Row i) { return i >= 0 && i < count ? values[i] : NAN; };
  std::vector<Row> turns;
  Row low = 0, high = 0;
  int heading = 0;
  for (Row i = 0; i <= count; ++i) {
    if (std::isnan(at(i))) {
      if (heading != 0) turns.push_back(heading > 0 ? high : low);
      low = high = i + 1;
      heading = 0;
      continue;
    }
    // Only a peak or a trough can settle a turn.
    if (const double rise = at(i) - at(i - 1); rise == 0 || rise * (at(i + 1) - at(i)) > 0)
      continue;
    if (values[i] < values[low]) low = i;
    if (values[i] > values[high]) high = i;
    if (heading <= 0 && values[i] - values[low] >= prominence[i]) {
      turns.push_back(low);
      heading = 1;
      high = i;
    } else if (heading >= 0 && values[high] - values[i] >= prominence[i]) {
      turns.push_back(high);
      heading = -1;
      low = i;
    }
  }
  return turns;
}

double crossing(Curve values, Row origin, Row goal, double level) {
  require(std::min(origin, goal) >= 0 && std::max(origin, goal) < std::ssize(values),
          "a row lies outside the curve");
  const Row way = goal > origin ? 1 : -1;
  for (Row row = origin; row != goal; row += way) {
    const double here = values[row] - level, there = values[row + way] - level;
    if (!(here * there > 0) && here != there) return row + way * here / (here - there);
  }
  return NAN;
}

std::vector<double> smoothed(Curve values, int reach) {
  require(reach >= 0, "the reach must not be negative");
  const Row count = std::ssize(values);
  std::vector<double> sums(count + 1), means(count, NAN);
  for (Row first = 0, end = 0; first < count; first = ++end) {
    for (; end < count && !std::isnan(values[end]); ++end) sums[end + 1] = sums[end] + values[end];
    for (Row row = first; row < end; ++row) {
      const Row half = std::min<Row>({reach, row - first, end - 1 - row});
      means[row] = (sums[row + half + 1] - sums[row - half]) / (2 * half + 1);
    }
  }
  return means;
}

std::vector<double> local_range(Curve values, int block, int reach) {
  require(block > 0 && reach >= 0, "the block and the reach must be positive");
  const Row count = std::ssize(values), beside = Row{block} * reach;
  std::vector<double> ranges(count);
  for (Row first = 0; first < count; first += block) {
    const Row end = std::min(first + block, count);
    double low = INFINITY, high = -INFINITY;
    for (Row row = std::max<Row>(first - beside, 0); row < std::min(end + beside, count); ++row)
      low = std::min(low, values[row]), high = std::max(high, values[row]);
    std::fill(ranges.begin() + first, ranges.begin() + end, high >= low ? high - low : NAN);
  }
  return ranges;
}

}  // namespace limbwise::body
