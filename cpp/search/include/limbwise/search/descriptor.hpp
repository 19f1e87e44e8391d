// What search compares: the directions of the limbs and trunk and the pelvis's velocity, as the
// person faces; whether each foot is moving; and how far each elbow is bent. Place, heading, body
// size and frame rate are gone from it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "limbwise/body/skeleton.hpp"
#include "limbwise/body/timeline.hpp"

namespace limbwise::search {

inline constexpr double kRate = 15;

/// Eight limbs (upper arms, forearms, thighs, shanks; left then right), the trunk, the velocity.
inline constexpr int kParts = 10, kDirections = 9;
inline constexpr int kTrunkPart = 8, kVelocityPart = 9;

/// After the parts come numbers from 0 to 1, each right one after its left.
inline constexpr int kLeftFootSpeed = 3 * kParts, kLeftElbowBend = kLeftFootSpeed + 2;
inline constexpr int kDimensions = kLeftElbowBend + 2;

/// Left, up and forward of each part, then those numbers. What is missing is NaN.
using Descriptor = std::array<float, kDimensions>;

/// Descriptors at `kRate` for an unbroken stretch of a motion.
struct Passage {
  double start, end;  ///< Seconds.
  std::vector<Descriptor> steps;
};

/// Frames without shoulders and hips are left out; more than half a second of them ends a passage.
/// So does each of `cuts`, the times of the first frames of later shots.
std::vector<Passage> describe(body::Times times, std::span<const body::Pose> poses,
                              std::span<const double> cuts = {});

/// One frame alone, so with no velocity or speeds. Nothing if it lacks shoulders or hips.
std::optional<Descriptor> describe(const body::Pose& pose);

/// The same movement with left and right exchanged.
Descriptor mirrored(const Descriptor& step);

/// What `describe` gives, from frames that arrive one at a time. Steps lag by 2 / `kRate`.
class LiveDescriber {
 public:
  struct TimedStep {
    double time;
    Descriptor step;
    bool ends_passage;
  };

  std::vector<TimedStep> push(double time, const body::Pose& pose);
  /// Ends the passage, and gives the steps that were waiting for later frames.
  std::vector<TimedStep> finish();

 private:
  std::vector<TimedStep> describe_until(std::size_t end);

  std::vector<double> times_;
  std::vector<body::Pose> poses_;
  std::size_t usable_ = 0;  // Frames up to the latest with a torso.
  std::size_t described_ = 0;
  double origin_ = 0;
  std::optional<double> latest_;
};

}  // namespace limbwise::search
