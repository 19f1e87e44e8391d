#include "gestures/src/augment.hpp"

#include <numbers>

namespace limbwise::gesture {
namespace {

// The largest changes: angles in radians, the others as shares of what they change.
constexpr float kBoneLength = 0.15f, kReach = 0.2f, kSwing = 0.15f, kTravelled = 0.3f;
constexpr float kTilt = 0.1f, kStretch = 0.15f, kForeshortening = 0.2f, kPadding = 0.12f;
constexpr float kLean = 0.25f, kTurn = 0.6f, kCropping = 0.25f, kDrift = 0.4f;
constexpr float kMixChance = 0.3f, kHidingChance = 0.1f;

using Path = Eigen::Array<float, kSteps, 1>;

auto path_of(auto& poses, int joint, int axis) {
  return poses.path(joint, axis).template head<kSteps>();
}

/// Each bone gets its own length, a constant lean, and more or less of its swing.
void vary_bones(const Rig& rig, Poses& poses, float strength, nn::Random& random) {
  const Poses before = poses;
  const float reach = 1 + random.within(strength * kReach),
              travel = 1 + random.within(strength * kTravelled);
  for (int a = 0; a < rig.axes; ++a) path_of(poses, 0, a) *= travel;
  for (int j = 1; j < rig.joints(); ++j) {
    const int parent = rig.parents[j];
    const float length = 1 + random.within(strength * kBoneLength),
                swing = reach + random.within(strength * kSwing);
    for (int a = 0; a < rig.axes; ++a) {
      const Path bone = path_of(before, j, a) - path_of(before, parent, a);
      const float home = 0.5f * (bone[0] + bone[kSteps - 1]);
      const float lean = rig.lengths[j] * random.within(strength * kLean);
      path_of(poses, j, a) =
          path_of(poses, parent, a) + length * (home + lean + swing * (bone - home));
    }
  }
}

void vary_view(const Rig& rig, Poses& poses, float strength, nn::Random& random) {
  Eigen::MatrixXf view = rotation(rig.axes, 0, 1, random.within(strength * kTilt));
  if (rig.axes == 3) {
    const float turn = rig.removes_heading ? kTurn : kTurn / 3;
    view = view.lazyProduct(rotation(3, 1, 2, random.within(strength * kTilt))).eval();
    view = view.lazyProduct(rotation(3, 0, 2, random.within(strength * turn))).eval();
  } else {
    view.row(0) *= 1 + random.within(strength * kForeshortening);
  }
  for (int a = 0; a < rig.axes; ++a) view.row(a) *= 1 + random.within(strength * kStretch);
  poses.transform(view);
}

/// Takes runs of bones from `donor`.
void mix_limbs(const Rig& rig, const Poses& donor, Poses& poses, nn::Random& random) {
  const Poses before = poses;
  std::vector<bool> taken(rig.joints());
  for (int j = 1; j < rig.joints(); ++j) {
    const int parent = rig.parents[j];
    taken[j] = taken[parent] != random.chance(0.25f);
    const Poses& source = taken[j] ? donor : before;
    for (int a = 0; a < rig.axes; ++a) {
      path_of(poses, j, a) =
          path_of(poses, parent, a) + path_of(source, j, a) - path_of(source, parent, a);
    }
  }
}

/// Hides a joint and all that hang from it, so that the model learns to be unsure without it.
Poses with_hidden_limb(const Rig& rig, Poses poses, nn::Random& random) {
  const int first = random.below(rig.joints());
  for (int j = first; j < rig.joints(); ++j) {
    if (j != first && poses.has(rig.parents[j])) continue;
    for (int a = 0; a < rig.axes; ++a) path_of(poses, j, a) = NAN;
  }
  return poses;
}

}  // namespace

Eigen::ArrayXf uneven_steps(float first, float last, nn::Random& random, float drift) {
  const Path even = Path::LinSpaced(0, 1);
  Path shares = even;
  for (int wave = 1; wave <= 3; ++wave) {
    const float pace = std::numbers::pi_v<float> * wave;
    shares += random.within(drift) / pace * (pace * even).sin();
  }
  return first + (last - first) * shares;
}

void augment(const Rig& rig, Poses& poses, float strength, nn::Random& random) {
  if (random.chance(kHidingChance)) {
    if (Poses hidden = with_hidden_limb(rig, poses, random); rig.normalise(hidden)) poses = hidden;
  }
  static_cast<void>(rig.normalise(poses));  // If it fails, they stay as the example was normalised.
  vary_bones(rig, poses, strength, random);
  vary_view(rig, poses, strength, random);
}

Poses augmented_sample(const Example& example, const Pool& pool, const Rig& rig, float strength,
                       nn::Random& random) {
  const float first = random.between(-kPadding, strength * kCropping);
  const float last = 1 - random.between(-kPadding, strength * kCropping);
  Poses poses = example.play(uneven_steps(first, last, random, strength * kDrift));
  if (random.chance(kMixChance)) {
    const Example& donor = pool.any_of(example.label, random);
    mix_limbs(rig, donor.play(Path::LinSpaced(first, last)), poses, random);
  }
  if (random.chance(example.mirror_chance)) poses = rig.mirrored(poses);
  augment(rig, poses, strength, random);
  return poses;
}

}  // namespace limbwise::gesture
