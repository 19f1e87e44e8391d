#include "limbwise/gesture/exemplars.hpp"

#include <numbers>

namespace limbwise::gesture {
namespace {

constexpr int kBand = 4;        // The most steps by which one may be ahead of the other.
constexpr int kCandidates = 3;  // that are warped
constexpr int kWaves = 4;       // in an outline
constexpr int kRounds = 3;
constexpr float kSettled = 0.05f;
// These variances are relative to the sum of the squared bone lengths. Less than the first is
// jitter; a posture's difference is measured against at least the second.
constexpr float kStill = 0.002f, kModerate = 0.06f;
constexpr float kPostureWeight = 0.09f;

/// The slowest terms of its cosine transform. Their squares add up to most of its variance.
Eigen::RowVectorXf outline_of(const Trajectory& trajectory) {
  using Waves = Eigen::Array<float, kWaves, kTrajectorySteps>;
  static const Waves kCosines = Waves::NullaryExpr([](Eigen::Index wave, Eigen::Index t) {
    return std::numbers::sqrt2_v<float> / kTrajectorySteps *
           std::cos(std::numbers::pi_v<float> * (wave + 1) * (t + 0.5f) / kTrajectorySteps);
  });
  const Eigen::Index width = trajectory.cols();
  Eigen::RowVectorXf outline = Eigen::RowVectorXf::Zero(kWaves * width);
  for (int wave = 0; wave < kWaves; ++wave) {
    for (int t = 0; t < kTrajectorySteps; ++t)
      outline.segment(wave * width, width) += kCosines(wave, t) * trajectory.row(t);
  }
  return outline;
}

Eigen::RowVectorXf middle_of(const Trajectory& trajectory) {
  Eigen::RowVectorXf low = trajectory.row(0), high = low;
  for (const auto row : trajectory.rowwise()) low = low.cwiseMin(row), high = high.cwiseMax(row);
  return 0.5f * (low + high);
}

/// The two trajectories' moments along the path that fits best once `offset` is taken from `a`.
struct Alignment {
  Eigen::RowVectorXf offset;             // the mean difference
  float variances = 0, differences = 0;  // the second around `offset`
};

Alignment align(const Trajectory& a, const Trajectory& b, const Eigen::RowVectorXf& offset) {
  float totals[kTrajectorySteps + 1][kTrajectorySteps + 1];
  bool is_diagonal[kTrajectorySteps + 1][kTrajectorySteps + 1] = {};
  for (auto& row : totals) std::ranges::fill(row, INFINITY);
  totals[0][0] = 0;
  for (int i = 0; i < kTrajectorySteps; ++i) {
    for (int j = std::max(i - kBand, 0); j <= std::min(i + kBand, kTrajectorySteps - 1); ++j) {
      const float cost = (a.row(i) - b.row(j) - offset).squaredNorm();
      const float both = totals[i][j] + 2 * cost;
      const float one = std::min(totals[i][j + 1], totals[i + 1][j]) + cost;
      is_diagonal[i + 1][j + 1] = both <= one;
      totals[i + 1][j + 1] = std::min(both, one);
    }
  }

  Eigen::RowVectorXf mean_a = Eigen::RowVectorXf::Zero(a.cols()), mean_b = mean_a;
  float squares = 0, differences = 0;
  for (int i = kTrajectorySteps, j = kTrajectorySteps; i > 0 && j > 0;) {
    const bool both = is_diagonal[i][j];
    const float weight = (both ? 1.f : 0.5f) / kTrajectorySteps;
    const auto own = a.row(i - 1), other = b.row(j - 1);
    mean_a += weight * own, mean_b += weight * other;
    squares += weight * (own.squaredNorm() + other.squaredNorm());
    differences += weight * (own - other).squaredNorm();
    const bool back_in_a = both || totals[i - 1][j] <= totals[i][j - 1];
    j -= both || !back_in_a, i -= back_in_a;
  }
  return {mean_a - mean_b, std::max(squares - mean_a.squaredNorm() - mean_b.squaredNorm(), 0.f),
          std::max(differences - (mean_a - mean_b).squaredNorm(), 0.f)};
}

}  // namespace

Trajectory trajectory_of(const Rig& rig, const Poses& poses) {
  using HalvedPath = Eigen::Array<float, kTrajectorySteps, 1>;
  const auto halved = [](const Eigen::Array<float, kSteps, 1>& path) -> HalvedPath {
    return 0.5f *
           (path(Eigen::seqN(0, kTrajectorySteps, 2)) + path(Eigen::seqN(1, kTrajectorySteps, 2)));
  };
  const float squares = Eigen::ArrayXf::Map(rig.lengths.data(), rig.joints()).square().sum();
  const float unit = squares > 0 ? 1 / std::sqrt(squares) : 1;
  Trajectory trajectory(kTrajectorySteps, rig.joints() * rig.axes);
  for (int j = 1; j < rig.joints(); ++j) {
    HalvedPath bone[3], length = HalvedPath::Zero();
    for (int a = 0; a < rig.axes; ++a) {
      bone[a] = halved(poses.path(j, a) - poses.path(rig.parents[j], a));
      length += bone[a].square();
    }
    const HalvedPath scale = unit * rig.lengths[j] / (length.sqrt() + kShortestBone);
    for (int a = 0; a < rig.axes; ++a) trajectory.col((j - 1) * rig.axes + a) = bone[a] * scale;
  }
  for (int a = 0; a < rig.axes; ++a) {
    const HalvedPath centre = halved(rig.centre(poses, a));
    trajectory.col((rig.joints() - 1) * rig.axes + a) = unit * (centre - centre.mean());
  }
  return trajectory;
}

float warped_distance(const Trajectory& a, const Trajectory& b) {
  // A longer pause or hold would shift the mean, but not the middle of the range.
  Eigen::RowVectorXf offset = middle_of(a) - middle_of(b);
  Alignment found = align(a, b, offset);
  for (int round = 1; round < kRounds; ++round) {
    if ((found.offset - offset).squaredNorm() <= kSettled * found.differences) break;
    offset = found.offset;
    found = align(a, b, offset);
  }
  return found.differences / (found.variances + kStill) +
         kPostureWeight * found.offset.squaredNorm() / std::max(found.variances, kModerate);
}

void Exemplars::index(const Rig& rig) {
  const int width = rig.joints() * rig.axes;
  std::vector<float> outlines;
  trajectories_.clear(), variances_.clear(), outlines_.clear();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    trajectories_.push_back(
        Trajectory::Map(&values[i * kTrajectorySteps * width], kTrajectorySteps, width));
    const Eigen::RowVectorXf outline = outline_of(trajectories_.back());
    outlines.insert(outlines.end(), outline.begin(), outline.end());
    variances_.push_back(outline.squaredNorm());
    if (i + 1 < labels.size() && labels[i + 1] == labels[i]) continue;
    outlines_.emplace_back(outlines, std::vector<float>(outlines.size() / outline.size()));
    outlines.clear();
  }
}

Exemplars::Query Exemplars::query(const Rig& rig, const Poses& poses,
                                  const std::vector<bool>& wanted) const {
  Query query{{trajectory_of(rig, poses), trajectory_of(rig, rig.mirrored(poses))}, {}};
  RowMatrix outlines(2, outlines_[0].inputs());
  outlines << outline_of(query.sides[0]), outline_of(query.sides[1]);
  const float own[] = {outlines.row(0).squaredNorm(), outlines.row(1).squaredNorm()};
  const int stride = static_cast<int>(labels.size()) + nn::Dense::kGroup;
  query.unwarped.resize(2, stride);
  for (int label = 0, first = 0; label < std::ssize(outlines_);
       first += outlines_[label++].outputs()) {
    const nn::Dense& products = outlines_[label];
    if (!wanted.empty() && !wanted[label]) {
      query.unwarped.middleCols(first, products.outputs()).setConstant(INFINITY);
      continue;
    }
    products.apply({outlines.data(), products.inputs()}, 2, {&query.unwarped(0, first), stride});
    for (int side = 0; side < 2; ++side) {
      for (int i = first; i < first + products.outputs(); ++i) {
        float& value = query.unwarped(side, i);
        value = (own[side] + variances_[i] - 2 * value) / (own[side] + variances_[i] + kStill);
      }
    }
  }
  return query;
}

std::vector<float> Exemplars::likenesses(const Query& query) const {
  std::vector<float> best(mirrors.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    for (int side = 0; side <= mirrors[labels[i]]; ++side)
      best[labels[i]] = std::max(best[labels[i]], 1 - query.unwarped(side, i));
  }
  return best;
}

Exemplars::Match Exemplars::nearest(const Query& query, int label) const {
  struct Candidate {
    float unwarped = INFINITY;
    int side = 0, exemplar = -1;
  };
  Candidate few[kCandidates];
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (label >= 0 && labels[i] != label) continue;
    for (int side = 0; side <= mirrors[labels[i]]; ++side) {
      Candidate next{query.unwarped(side, i), side, i};
      if (!(next.unwarped < few[kCandidates - 1].unwarped)) continue;
      for (Candidate& kept : few) {
        if (next.unwarped < kept.unwarped) std::swap(next, kept);
      }
    }
  }
  Match best;
  for (const auto& [unwarped, side, exemplar] : few) {
    // Warping seldom takes off more than half.
    if (exemplar < 0 || unwarped > 2 * best.warped) break;
    const float warped = warped_distance(query.sides[side], trajectories_[exemplar]);
    if (warped < best.warped) best = {labels[exemplar], warped, few[0].unwarped};
  }
  for (int t = 1; t < kTrajectorySteps; ++t)
    best.travelled += (query.sides[0].row(t) - query.sides[0].row(t - 1)).norm();
  return best;
}

}  // namespace limbwise::gesture
