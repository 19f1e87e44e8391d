#include "gestures/src/examples.hpp"

namespace limbwise::gesture {
namespace {

constexpr int kCoarseSteps = 8;
constexpr float kOneSidedMirrorChance = 0.3f;

float squared_distance(const Poses& a, const Poses& b) {
  return (a.values - b.values).square().mean();
}

struct ClassMean {
  Poses mean;
  float variance = 0;
};

ClassMean class_mean_of(std::span<const Example* const> examples) {
  ClassMean own{examples[0]->play(kCoarseSteps)};
  for (const Example* other : examples.subspan(1)) {
    own.mean.values += other->play(kCoarseSteps).values;
  }
  own.mean.values /= examples.size();
  for (const Example* example : examples) {
    own.variance += squared_distance(example->play(kCoarseSteps), own.mean);
  }
  own.variance /= std::max<std::size_t>(examples.size() - 1, 1);
  return own;
}

float mirror_chance(const Rig& rig, const ClassMean& own, std::span<const ClassMean> all) {
  const Poses mirror = rig.mirrored(own.mean);
  const float asymmetry = squared_distance(own.mean, mirror);
  for (const ClassMean& other : all) {
    const float apart = squared_distance(other.mean, mirror);
    if (apart < asymmetry && apart < 0.5f * squared_distance(other.mean, own.mean)) return 0;
  }
  return asymmetry < own.variance ? 0.5f : kOneSidedMirrorChance;
}

}  // namespace

void Example::add_pose(float phase, float weight, Poses& to, int step) const {
  const float row = std::clamp((phase + kMargin) / (1 + 2 * kMargin), 0.f, 1.f) * (kFineSteps - 1);
  const int before = std::min(static_cast<int>(row), kFineSteps - 2);
  const float late = weight * (row - before), early = weight - late;
  to.values.row(step) += early * poses.values.row(before) + late * poses.values.row(before + 1);
}

Poses Example::play(const Eigen::ArrayXf& phases) const {
  Poses played(static_cast<int>(phases.size()), poses.joints, poses.axes());
  played.values.setZero();
  for (int step = 0; step < phases.size(); ++step) add_pose(phases[step], 1, played, step);
  return played;
}

Pool::Pool(std::span<const Example> examples, int classes, const std::vector<bool>& left_out)
    : by_class_(classes) {
  for (std::size_t i = 0; i < examples.size(); ++i) {
    if (left_out.empty() || !left_out[i]) by_class_[examples[i].label].push_back(&examples[i]);
  }
}

const Example& Pool::next_balanced(nn::Random& random) {
  auto& members = by_class_[drawn_ % by_class_.size()];
  const std::size_t top = drawn_++ / by_class_.size() % members.size();
  std::swap(members[top], members[top + random.below(members.size() - top)]);
  return *members[top];
}

void set_mirror_chances(const Rig& rig, std::span<Example> examples, int classes) {
  const Pool pool(examples, classes);
  std::vector<ClassMean> means;
  for (int label = 0; label < classes; ++label)
    means.push_back(class_mean_of(pool.of_class(label)));
  std::vector<float> chances;
  for (const ClassMean& own : means) chances.push_back(mirror_chance(rig, own, means));
  for (Example& example : examples) example.mirror_chance = chances[example.label];
}

std::vector<bool> choose_held_out(std::span<const Example> examples, int classes,
                                  std::span<const int> groups, nn::Random& random) {
  const Pool pool(examples, classes);
  std::vector<bool> held(examples.size());
  const auto index = [&](const Example* example) { return example - examples.data(); };
  for (int label = 0; label < classes; ++label) {
    const auto members = pool.of_class(label);
    const auto in_held_group = [&](const Example* example) {
      return !groups.empty() && groups[index(example)] % 3 == 1;
    };
    if (const auto count = std::ranges::count_if(members, in_held_group);
        count > 0 && count < std::ssize(members)) {
      for (const Example* example : members) held[index(example)] = in_held_group(example);
      continue;
    }
    const Poses centre = pool.any_of(label, random).play(kCoarseSteps);
    std::vector<std::pair<float, std::ptrdiff_t>> nearest;
    for (const Example* example : members) {
      nearest.emplace_back(squared_distance(example->play(kCoarseSteps), centre), index(example));
    }
    std::ranges::sort(nearest);
    for (std::size_t k = 0; k < (members.size() + 1) / 3; ++k) held[nearest[k].second] = true;
  }
  return held;
}

}  // namespace limbwise::gesture
