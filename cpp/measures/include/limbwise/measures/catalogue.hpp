// Names a movement by its nearest prototype.
//
// A prototype is a heavy-tailed distribution over the shapes of repetitions, with covariance
// diag(variance) + F Fᵀ. What is out of view gets an infinite variance, so any part of a body can
// be matched.
#pragma once

#include <string>
#include <vector>

#include "limbwise/measures/pose_features.hpp"

namespace limbwise::measures {

inline constexpr int kTraits = 3 * kFeatureCount, kFactors = 8;
using Traits = Eigen::Array<float, kTraits, 1, Eigen::DontAlign>;

/// A repetition, whatever its pace. A hold has only the first.
struct Shape {
  PoseFeatures rest;    ///< In place of the pelvis's height, it has that height's range.
  PoseFeatures change;  ///< From there to the turn.
  /// From the middle of that line to the pose halfway out: an arm gets overhead by two ways.
  PoseFeatures bow;

  Shape mirrored() const { return {rest.mirrored(), change.mirrored(), bow.mirrored()}; }
  /// The three in a row, as a prototype has them.
  Traits values() const { return (Traits() << rest.values, change.values, bow.values).finished(); }
  Traits weights() const {
    return (Traits() << rest.weights, change.weights, bow.weights).finished();
  }
};

/// In place of an exercise: other movement, which has no name, and gait, which is not counted.
inline constexpr int kUnnamed = -1, kGait = -2;

struct Prototype {
  int exercise;
  bool is_held;
  Traits mean, variance;
  Eigen::Matrix<float, kTraits, kFactors, Eigen::DontAlign> factors;
};

struct Exercise {
  std::string name;
  std::string angle;  ///< That leads it, such as "knee_flexion"; empty for a hold.
  /// Reaching the turn completes it, as in rising from a seat.
  bool is_one_way = false;
  /// The user has added it, so it is likelier than a built-in one that fits as well.
  bool is_own = false;
};

struct Retrieved {
  int exercise = kUnnamed;
  /// The logarithm of how much likelier the nearest exercise is than other movement. It is high
  /// for a movement that has no name only because two exercises fit it equally.
  float evidence = 0;
  /// It goes from the prototype's turn to its rest and back, or is its mirror image.
  bool is_reversed = false, is_mirrored = false;
  int nearest = kUnnamed;  ///< The exercise that fits best, be it by a hair.
};

class Catalogue {
 public:
  Catalogue() = default;
  /// If the user has `stated` an exercise, no other is named, and far less evidence names it.
  Catalogue(std::vector<Exercise> exercises, std::vector<Prototype> prototypes,
            int stated = kUnnamed);

  Retrieved repetition(const Shape& shape) const;
  Retrieved hold(const PoseFeatures& pose) const;

  const std::vector<Exercise>& exercises() const { return exercises_; }
  /// The name of the exercise in this place; empty if it is none.
  std::string_view name(int place) const;
  /// The place of the exercise of this name, or `kUnnamed`.
  int find(std::string_view name) const;
  int stated() const { return stated_; }

 private:
  Retrieved nearest(const Shape& shape, bool is_held) const;

  std::vector<Exercise> exercises_;
  std::vector<Prototype> prototypes_;
  int stated_ = kUnnamed;
};

}  // namespace limbwise::measures
