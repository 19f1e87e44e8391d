#include "gestures/src/exemplar_learning.hpp"

#include "limbwise/runtime/threads.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::gesture {
namespace {

constexpr std::size_t kMostInClass = 32;
constexpr float kGaps = 2.1f;  // In median gaps: nine in ten of other people's takes lie nearer.
constexpr float kSameBuild = 0.025f;  // Bones that differ by less, on average, are one person's.
constexpr float kPriorExamples = 5;   // How many examples the other classes count for.

/// How far people stray even if the examples agree, as one person's do. The fewer they are, the
/// further the nearest one lies.
float least_tolerance(std::size_t examples) { return 0.12f + 0.3f / (examples * examples); }

/// The gap to another person's take, from that between one person's.
float gap_to_stranger(float own_gap) { return 0.04f + 1.4f * own_gap; }

/// Each bone's share of the skeleton.
Eigen::ArrayXf build_of(const Rig& rig, const Poses& poses) {
  Eigen::ArrayXf lengths(rig.joints());
  for (int j = 0; j < rig.joints(); ++j) lengths[j] = poses.distances(j, rig.parents[j]).mean();
  return lengths / lengths.sum();
}

struct Kept {
  std::vector<Trajectory> trajectories;
  /// From each to the nearest by another person.
  std::vector<float> gaps;
  bool by_one_person = true;
};

/// `people` lists who did each of `all`, or is empty.
Kept keep_some(const Rig& rig, std::span<const Example* const> all, std::span<const int> people) {
  const std::size_t count = std::min(all.size(), kMostInClass);
  const auto place = [&](std::size_t i) { return i * all.size() / count; };
  Kept kept;
  std::vector<Eigen::ArrayXf> builds;
  std::vector<std::vector<float>> to_own(count), to_strangers(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Poses poses = all[place(i)]->play();
    const Trajectory mirror = trajectory_of(rig, rig.mirrored(poses));
    kept.trajectories.push_back(trajectory_of(rig, poses));
    builds.push_back(build_of(rig, poses));
    for (std::size_t k = 0; k < i; ++k) {
      float distance = warped_distance(kept.trajectories[i], kept.trajectories[k]);
      if (all[0]->mirror_chance > 0)
        distance = std::min(distance, warped_distance(mirror, kept.trajectories[k]));
      const bool same = people.empty() ? (builds[i] - builds[k]).abs().sum() < kSameBuild
                                       : people[place(i)] == people[place(k)];
      auto& lists = same ? to_own : to_strangers;
      kept.by_one_person &= same;
      lists[i].push_back(distance), lists[k].push_back(distance);
    }
  }
  // Noise can make one person look like several, so unless they are named the nearest are skipped.
  const double skipped = people.empty() ? 0.2 : 0;
  for (std::size_t i = 0; i < count && count > 1; ++i) {
    kept.gaps.push_back(to_strangers[i].empty() ? gap_to_stranger(quantile(to_own[i], 0.25))
                                                : quantile(to_strangers[i], skipped));
  }
  return kept;
}

}  // namespace

Variety learn_exemplars(const Rig& rig, std::span<const Example> examples, int classes,
                        std::span<const int> groups) {
  const Pool pool(examples, classes);
  std::vector<Kept> kept(classes);
  runtime::parallel_for(kept.size(), [&](std::size_t label) {
    const auto members = pool.of_class(static_cast<int>(label));
    std::vector<int> people;
    for (std::size_t i = 0; i < members.size() && !groups.empty(); ++i)
      people.push_back(groups[members[i] - examples.data()]);
    kept[label] = keep_some(rig, members, people);
  });
  std::vector<float> gaps;
  for (const Kept& own : kept) gaps.insert(gaps.end(), own.gaps.begin(), own.gaps.end());
  const float usual = median(gaps);

  Exemplars exemplars;
  float narrowness = 0;
  for (int label = 0; label < classes; ++label) {
    auto& [trajectories, own_gaps, by_one_person] = kept[label];
    narrowness += (by_one_person ? 1 : 2.f / trajectories.size()) / classes;
    for (const Trajectory& own : trajectories) {
      exemplars.values.insert(exemplars.values.end(), own.data(), own.data() + own.size());
      exemplars.labels.push_back(label);
    }
    const float count = static_cast<float>(own_gaps.size());
    const float gap = std::lerp(usual, median(own_gaps), count / (count + kPriorExamples));
    exemplars.tolerances.push_back(std::max(kGaps * gap, least_tolerance(trajectories.size())));
    exemplars.mirrors.push_back(pool.of_class(label)[0]->mirror_chance > 0);
  }
  exemplars.index(rig);
  return {std::move(exemplars), narrowness};
}

}  // namespace limbwise::gesture
