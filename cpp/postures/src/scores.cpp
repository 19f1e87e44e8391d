#include "limbwise/posture/scores.hpp"

#include <utility>

#include "limbwise/body/flight.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::posture {
namespace {

using fuzzy::Index;
using fuzzy::Table;

constexpr double kSmoothing = 0.12;     // seconds to each side
constexpr double kAroundFlight = 0.25;  // seconds of push and landing
constexpr double kOneGait = 1;          // seconds to each side
constexpr int kWalking = 1, kRunning = 2, kJumping = 5, kLying = 6, kOther = 7;

Table mean_within(double seconds, const fuzzy::TableView& scores, body::Times times) {
  Table means = Table::Constant(scores.rows(), scores.cols(), NAN);
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(scores.cols());
  double count = 0;
  const auto add = [&](Index t, double sign) {
    if (scores.row(t).hasNaN()) return;
    sum += sign * scores.row(t);
    count += sign;
  };
  for (Index t = 0, first = 0, end = 0; t < scores.rows(); ++t) {
    while (end < scores.rows() && times[end] < times[t] + seconds) add(end++, 1);
    while (times[first] < times[t] - seconds) add(first++, -1);
    if (!scores.row(t).hasNaN()) means.row(t) = (sum / count).cwiseMax(0).cwiseMin(1);
  }
  return means;
}

/// Nobody changes gait for part of a stride, so whether a step walks or runs is judged with its
/// neighbours.
void steady_gait(Table& scores, body::Times times) {
  const Table around = mean_within(kOneGait, scores, times);
  for (Index t = 0; t < scores.rows(); ++t) {
    const double nearby = around(t, kWalking) + around(t, kRunning);
    if (!(nearby > 1e-6)) continue;
    const double steps = scores(t, kWalking) + scores(t, kRunning);
    for (int gait : {kWalking, kRunning}) scores(t, gait) = steps * around(t, gait) / nearby;
  }
}

}  // namespace

Table scores(const fuzzy::Network& model, body::Times times, std::span<const body::Pose> poses) {
  require(
      model.rules.inputs() == std::ssize(kFeatures) && model.rules.outputs() == std::ssize(kNames),
      "the network is not a posture model");
  const Table described = features(times, poses);
  Table found = model.predict(described.array().isNaN().select(0, described));
  const std::vector<body::Flight> flights = body::find_flights(times, poses);
  auto flight = flights.begin();
  for (Index t = 0; t < found.rows(); ++t) {
    while (flight != flights.end() && flight->end + kAroundFlight < times[t]) ++flight;
    // The model knows no other way for the feet to rise, such as a bar.
    if (flight == flights.end() || times[t] < flight->start - kAroundFlight) {
      found(t, kOther) += std::exchange(found(t, kJumping), 0);
    }
    // Few movements near lying were there to learn from, so its very definition is enforced.
    if (described(t, kTrunkTilt) < 45 || described(t, kPelvisAboveFoot) > 0.45) {
      found(t, kOther) += std::exchange(found(t, kLying), 0);
    }
    if (described.row(t).hasNaN()) found.row(t).setConstant(NAN);
  }
  steady_gait(found, times);
  return smoothed(found, times);
}

Table smoothed(const fuzzy::TableView& scores, body::Times times) {
  body::check_times(times);
  require(scores.rows() == std::ssize(times), "there must be one row of scores for each time");
  return mean_within(kSmoothing, scores, times);
}

}  // namespace limbwise::posture
