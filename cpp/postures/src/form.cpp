#include "limbwise/posture/form.hpp"

#include <algorithm>

#include "limbwise/body/angles.hpp"
#include "limbwise/posture/reach.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::posture {
namespace {

using fuzzy::Index;
using fuzzy::Network;
using fuzzy::Table;
using fuzzy::Vector;

constexpr int kTrials = 25;         // Values of an angle, within three deviations of its mean.
constexpr Index kMaxCosted = 1000;  // Frames that the cost of each angle is worked out on.

Index angle_number(std::string_view name) {
  const Index number = std::ranges::find(body::kClinicalNames, name) - body::kClinicalNames.begin();
  require(number < std::ssize(body::kClinicalNames), "the form model names an unknown angle");
  return number;
}

body::Pose mirror_image(const body::Pose& pose) {
  body::Pose image;
  for (int j = 0; j < body::kJoints; ++j) image.col(j) = pose.col(body::other_side(j));
  image.row(0) *= -1;
  return image;
}

Vector grades(const Network& network, const Table& angles) {
  Vector found = network.predict(angles).col(0);
  for (Index t = 0; t < angles.rows(); ++t) {
    // Far beyond the training postures the rules' slopes mean nothing.
    double excess = 0;
    for (Index i = 0; i < angles.cols(); ++i) {
      const double beyond =
          std::abs(angles(t, i) - network.input.means[i]) - 4 * network.input.scales[i];
      if (beyond > 0) excess += std::pow(beyond / network.input.scales[i], 2);
    }
    found[t] = std::clamp(found[t], 0.0, 1.0) * (excess > 0 ? std::exp(-excess) : 1);
  }
  return found;
}

/// Each frame's best value of one angle, and its grade with it.
struct BestValues {
  Vector values, grades;
};

BestValues best_values(const Network& network, Table angles, Index i) {
  BestValues best{Vector::Zero(angles.rows()), Vector::Constant(angles.rows(), -1)};
  for (int trial = 0; trial < kTrials; ++trial) {
    const double deviations = 6.0 * trial / (kTrials - 1) - 3;
    angles.col(i).setConstant(network.input.means[i] + deviations * network.input.scales[i]);
    const Vector found = grades(network, angles);
    for (Index t = 0; t < angles.rows(); ++t) {
      if (found[t] <= best.grades[t]) continue;
      best.values[t] = angles(t, i);
      best.grades[t] = found[t];
    }
  }
  return best;
}

Table rows_of(const Table& table, std::span<const Index> rows) {
  Table chosen(rows.size(), table.cols());
  for (Index k = 0; k < chosen.rows(); ++k) chosen.row(k) = table.row(rows[k]);
  return chosen;
}

/// An angle out of view takes the value that grades best.
Table filled_in(const Network& network, Table angles, std::vector<int>& unseen) {
  std::vector<std::vector<Index>> hidden(angles.cols());
  for (int i = 0; i < angles.cols(); ++i) {
    for (Index t = 0; t < angles.rows(); ++t) {
      if (!std::isnan(angles(t, i))) continue;
      hidden[i].push_back(t);
      angles(t, i) = network.input.means[i];
    }
    if (10 * std::ssize(hidden[i]) > angles.rows()) unseen.push_back(i);
  }
  for (int round = 0; round < 2; ++round) {
    for (Index i = 0; i < angles.cols(); ++i) {
      if (hidden[i].empty()) continue;
      const Vector values = best_values(network, rows_of(angles, hidden[i]), i).values;
      for (Index k = 0; k < values.size(); ++k) angles(hidden[i][k], i) = values[k];
    }
  }
  return angles;
}

/// What each angle takes from the logarithm of the score by moving too little.
std::vector<double> reach_losses(const FormModel& model, const Table& angles) {
  const auto motion = [&](Index i) { return model.ranges[i] / model.tolerances[i]; };
  Index lead = 0;
  for (Index i = 0; i < angles.cols(); ++i) lead = motion(i) > motion(lead) ? i : lead;
  const Table swings = swing_ranges(angles, lead, model.ranges[lead]);
  std::vector<double> losses(angles.cols());
  for (Index i = 0; i < angles.cols(); ++i) {
    for (double range : swings.col(i)) {
      const double shortfall = (model.ranges[i] - range) / model.tolerances[i] - 1;
      if (shortfall > 0) losses[i] += shortfall * shortfall / (16 * swings.rows());
    }
  }
  return losses;
}

/// One way round of a take: its score with no costs yet, and what those are made from.
struct Assessment {
  FormScore score{};
  Table filled;
  Vector grades;
  std::vector<double> losses;
};

Assessment assess(const FormModel& model, std::span<const body::Pose> poses, bool mirrored) {
  const Table all = named_angles(poses, model.angles, mirrored);
  std::vector<Index> rows;
  for (Index t = 0; t < all.rows(); ++t) {
    if (2 * all.row(t).array().isNaN().count() <= all.cols()) rows.push_back(t);
  }
  require(!rows.empty(), "no frame shows half of the angles that the form model judges");
  const Table angles = rows_of(all, rows);

  Assessment assessment;
  FormScore& score = assessment.score;
  assessment.filled = filled_in(model.network, angles, score.unseen);
  assessment.grades = grades(model.network, assessment.filled);
  assessment.losses = reach_losses(model, angles);
  score.frames.assign(poses.size(), NAN);
  for (Index k = 0; k < angles.rows(); ++k) score.frames[rows[k]] = assessment.grades[k];
  score.posture = assessment.grades.mean();
  score.reach = 1;
  for (double loss : assessment.losses) score.reach *= std::exp(-loss);
  score.score = score.posture * score.reach;
  score.mirrored = mirrored;
  return assessment;
}

FormScore with_costs(const Network& network, Assessment assessment) {
  std::vector<Index> some;
  const Index frames = assessment.filled.rows(), step = (frames + kMaxCosted - 1) / kMaxCosted;
  for (Index t = 0; t < frames; t += step) some.push_back(t);
  const Table angles = rows_of(assessment.filled, some);
  Vector present(some.size());
  for (Index k = 0; k < present.size(); ++k) present[k] = assessment.grades[some[k]] + 1e-12;
  for (Index i = 0; i < angles.cols(); ++i) {
    const double best = best_values(network, angles, i).grades.cwiseMax(present).sum();
    assessment.score.costs.push_back(1 - std::exp(-assessment.losses[i]) * present.sum() / best);
  }
  return std::move(assessment.score);
}

}  // namespace

Table named_angles(std::span<const body::Pose> poses, std::span<const std::string> names,
                   bool mirrored) {
  std::vector<Index> numbers;
  for (const std::string& name : names) numbers.push_back(angle_number(name));
  Table angles(poses.size(), names.size());
  body::Goniometer goniometer;
  runtime::PeriodicCheckpoint checkpoints(4096);
  for (Index t = 0; t < angles.rows(); ++t) {
    checkpoints.step();
    const auto all =
        goniometer.measure(body::links_of(mirrored ? mirror_image(poses[t]) : poses[t]));
    for (Index i = 0; i < angles.cols(); ++i) angles(t, i) = all[numbers[i]];
  }
  return angles;
}

void FormModel::check() const {
  const std::size_t count = angles.size();
  bool fits = network.rules.inputs() == std::ssize(angles) && network.rules.outputs() == 1 &&
              tolerances.size() == count && ranges.size() == count;
  for (std::size_t i = 0; fits && i < count; ++i) {
    angle_number(angles[i]);
    fits = tolerances[i] > 0 && ranges[i] >= 0 && std::isfinite(tolerances[i] + ranges[i]) &&
           std::ranges::count(angles, angles[i]) == 1;
  }
  require(fits, "the form model's angles do not fit its network");
}

FormScore FormModel::score(std::span<const body::Pose> poses) const {
  check();
  Assessment own = assess(*this, poses, false), other = assess(*this, poses, true);
  // A symmetric movement should not count as mirrored by chance, nor a take gain by hiding.
  const bool better = 0.95 * other.score.score > own.score.score &&
                      other.score.unseen.size() <= own.score.unseen.size();
  return with_costs(network, std::move(better ? other : own));
}

}  // namespace limbwise::posture
