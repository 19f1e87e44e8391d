#include "gestures/src/scenes.hpp"

#include <array>

#include "gestures/src/augment.hpp"
#include "limbwise/gesture/spotter.hpp"

namespace limbwise::gesture {
namespace {

// A window counts as a gesture more and more as its overlap with one rises between these.
constexpr double kNoMatch = 0.5, kFullMatch = 0.8;
constexpr float kSceneDrift = 0.15f;  // More would move a gesture's ends within the window.

/// The length that two intervals share, over the length that they cover together.
double overlap(Interval a, Interval b) {
  const double shared = std::min(a.end, b.end) - std::max(a.start, b.start);
  return shared > 0 ? shared / (a.length() + b.length() - shared) : 0;
}

struct Segment {
  const Example* example;
  Interval when;

  float phase_at(double time) const {
    return static_cast<float>((time - when.start) / when.length());
  }
};

/// Three gestures; the middle one starts at time 0.
using Scene = std::array<Segment, 3>;

Scene make_scene(Pool& pool, const Model& model, nn::Random& random) {
  const auto length_of = [&](const Example& example) {
    return std::clamp(example.duration * std::exp(random.within(0.3f)), model.shortest,
                      model.longest);
  };
  const Example& middle = pool.next_balanced(random);
  Scene scene;
  scene[1] = {&middle, {0, length_of(middle)}};
  for (int side : {0, 2}) {
    const int label = random.chance(0.2f) ? middle.label : random.below(pool.classes());
    const Example& neighbour = pool.any_of(label, random);
    const double rest = 2 * model.typical * std::pow(random.uniform(), 2);
    const double length = length_of(neighbour);
    const double start = side ? scene[1].when.end + rest : -rest - length;
    scene[side] = {&neighbour, {start, start + length}};
  }
  return scene;
}

/// Half lie near the middle gesture, where the fine distinctions are.
Interval choose_window(const Scene& scene, const Model& model, nn::Random& random) {
  const double length = scene[1].when.end;
  if (random.chance(0.5f)) {
    const float reach = random.between(0.1f, 0.4f);
    const double start = length * random.within(reach);
    return {start, length * (1 + random.within(reach))};
  }
  const double width = model.shortest * std::pow(model.longest / model.shortest, random.uniform());
  const double centre = length / 2 + random.within(1) * (length / 2 + model.typical);
  return {centre - width / 2, centre + width / 2};
}

/// In a rest, the body passes smoothly from the end of one example to the start of the next.
Poses play(const Scene& scene, const Rig& rig, const Eigen::ArrayXf& times) {
  Poses poses(kSteps, rig.joints(), rig.axes);
  poses.values.setZero();
  for (int step = 0; step < kSteps; ++step) {
    const double time = times[step];
    const int side = time < 0 ? 0 : 2;
    const Segment &middle = scene[1], &other = scene[side];
    const double away = side ? time - middle.when.end : -time;
    const double rest = side ? other.when.start - middle.when.end : -other.when.end;
    const float share = static_cast<float>(std::clamp(away / (rest + 1e-9), 0., 1.));
    const float weight = share * share * (3 - 2 * share);
    if (weight < 1) middle.example->add_pose(middle.phase_at(time), 1 - weight, poses, step);
    if (weight <= 0) continue;
    other.example->add_pose(other.phase_at(time), weight, poses, step);
    // The neighbour stands where the middle example ends or begins.
    const int near = side ? Example::kFineSteps - 1 : 0, far = Example::kFineSteps - 1 - near;
    for (int a = 0; a < rig.axes; ++a) {
      const float shift =
          middle.example->poses.path(0, a)[near] - other.example->poses.path(0, a)[far];
      poses.axis(a).row(step) += weight * shift;
    }
  }
  return poses;
}

}  // namespace

Poses window_on_scene(Pool& pool, const Model& model, nn::Random& random, std::span<float> target) {
  const Scene scene = make_scene(pool, model, random);
  const Interval window = choose_window(scene, model, random);
  const Segment best = std::ranges::max(
      scene, {}, [&](const Segment& segment) { return overlap(segment.when, window); });
  const double match = (overlap(best.when, window) - kNoMatch) / (kFullMatch - kNoMatch);
  target[best.example->label] = static_cast<float>(std::clamp(match, 0., 1.));
  target.back() = 1 - target[best.example->label];

  const Interval seen = window.widened(Spotter::kContext);
  Poses poses = play(scene, model.rig, uneven_steps(seen.start, seen.end, random, kSceneDrift));
  if (random.chance(best.example->mirror_chance)) poses = model.rig.mirrored(poses);
  augment(model.rig, poses, 1, random);
  return poses;
}

}  // namespace limbwise::gesture
