// How near a movement comes to the examples of each gesture, by dynamic time warping. A classifier
// only tells which gesture is likeliest; this tells whether the movement is a gesture at all.
#pragma once

#include "limbwise/gesture/random_kernels.hpp"

namespace limbwise::gesture {

/// A row a step: each bone's direction times its share of the skeleton, then the body's travel.
using Trajectory = RowMatrix;
inline constexpr int kTrajectorySteps = kSteps / 2;

/// Of normalised poses.
Trajectory trajectory_of(const Rig& rig, const Poses& poses);

/// Along the best warping path, the squared difference of the two movements over the sum of their
/// variances, and a little for a difference in mean posture. That is 0 for the same movement and
/// about 1 for an unrelated one or for stillness, however large or small the gesture is.
float warped_distance(const Trajectory& a, const Trajectory& b);

class Exemplars {
 public:
  struct Match {
    int label = 0;
    float warped = INFINITY;
    /// The same measure of the movements without warping, and coarser.
    float unwarped = INFINITY;
    /// The length of the movement's own path.
    float travelled = 0;
  };

  /// A movement, ready to be matched.
  struct Query {
    Trajectory sides[2];  ///< as it is, and mirrored
    RowMatrix unwarped;   ///< (side, exemplar)
  };

  /// The trajectories end to end, and each one's class, in rising order with none left out.
  std::vector<float> values;
  std::vector<int> labels;
  /// For each class: whether its mirror image counts, and the distance that is half familiar.
  std::vector<int> mirrors;
  std::vector<float> tolerances;

  bool empty() const { return labels.empty(); }
  /// Call it once the lists are filled.
  void index(const Rig& rig);

  /// Only the classes that are `wanted` can match; by default, all.
  Query query(const Rig& rig, const Poses& poses, const std::vector<bool>& wanted = {}) const;
  /// For each class, from 0 to 1: how like its nearest example the movement is, without warping.
  std::vector<float> likenesses(const Query& query) const;
  /// Among the examples of one class, or with no label of all. Only the few that are nearest
  /// without warping are warped.
  Match nearest(const Query& query, int label = -1) const;

 private:
  std::vector<Trajectory> trajectories_;
  std::vector<nn::Dense> outlines_;  // of each class
  std::vector<float> variances_;
};

/// 1 at no distance, a half at `tolerance`, and soon nothing beyond.
inline float closeness(float distance, float tolerance) {
  const float square = distance * distance / (tolerance * tolerance);
  return 1 / (1 + square * square);
}

}  // namespace limbwise::gesture
