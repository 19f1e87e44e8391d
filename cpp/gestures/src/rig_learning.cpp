// Finding a skeleton's bones, steady joints, usual pose and two sides from unnamed joints.
#include <numbers>

#include "limbwise/gesture/rig.hpp"
#include "limbwise/runtime/errors.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::gesture {
namespace {

constexpr int kSampleSteps = 12, kAnchors = 8;
constexpr float kStretchCost =
    16;  // How much more a bone's change in length counts than its length.
constexpr std::size_t kMaxRigSamples = 256;

/// Those that appear in at least half of the clips.
std::vector<int> usual_joints(std::span<const Clip> clips) {
  std::vector<int> joints;
  for (int joint = 0; joint < clips[0].joints; ++joint) {
    const auto shows = [&](const Clip& clip) {
      std::size_t frame = 0;
      while (frame < clip.times.size() && !clip.seen(frame, joint)) ++frame;
      return frame < clip.times.size();
    };
    if (2 * std::ranges::count_if(clips, shows) >= std::ssize(clips)) joints.push_back(joint);
  }
  require(!joints.empty(), "no joint is seen in at least half of the clips");
  return joints;
}

std::vector<Poses> samples_of(std::span<const Clip> clips, std::span<const int> joints) {
  std::vector<Poses> samples;
  const std::size_t count = std::min(clips.size(), kMaxRigSamples);
  for (std::size_t i = 0; i < count; ++i) {
    const Clip& clip = clips[i * clips.size() / count];
    samples.push_back(resample(clip, joints, clip.whole(), kSampleSteps));
  }
  return samples;
}

/// Of the distance between each two joints, in units of the mean distance.
struct PairStatistics {
  Eigen::ArrayXXf mean, spread;
};

PairStatistics pair_statistics(std::span<const Poses> samples) {
  const int joints = samples[0].joints;
  Eigen::ArrayXXf sums = Eigen::ArrayXXf::Zero(joints, joints), squares = sums, counts = sums;
  for (const Poses& poses : samples) {
    Eigen::ArrayXXf first = Eigen::ArrayXXf::Zero(joints, joints), second = first, seen = first;
    for (int a = 0; a < joints; ++a) {
      for (int b = 0; b < a; ++b) {
        if (!poses.has(a) || !poses.has(b)) continue;
        const Eigen::ArrayXf distances = poses.distances(a, b);
        first(a, b) = first(b, a) = distances.mean();
        second(a, b) = second(b, a) = distances.square().mean();
        seen(a, b) = seen(b, a) = 1;
      }
    }
    const float size = first.sum() / seen.sum();
    if (!(size > 1e-12f)) continue;
    sums += first / size, squares += second / size / size, counts += seen;
  }
  Eigen::ArrayXXf mean = (counts > 0).select(sums / counts, 4);  // never seen together: far apart
  mean.matrix().diagonal().setZero();
  return {mean, (squares / counts.max(1.f) - mean.square()).max(0.f).sqrt()};
}

/// Bones are short and keep their length: Prim's tree, from the most central joint. Returns the
/// joints in the order in which they were joined, and sets each one's parent in that order.
std::vector<int> grow_tree(const PairStatistics& pairs, std::vector<int>& parents) {
  const Eigen::ArrayXXf cost = pairs.mean + kStretchCost * pairs.spread;
  int next;
  cost.colwise().sum().minCoeff(&next);
  std::vector<int> order, nearest(cost.rows());
  Eigen::ArrayXf reach = Eigen::ArrayXf::Constant(cost.rows(), 1e30f);
  while (std::ssize(order) < cost.rows()) {
    parents.push_back(nearest[next]);
    reach[next] = INFINITY;
    for (int j = 0; j < cost.rows(); ++j) {
      if (reach[j] == INFINITY || cost(next, j) >= reach[j]) continue;
      reach[j] = cost(next, j);
      nearest[j] = static_cast<int>(order.size());
    }
    order.push_back(next);
    reach.minCoeff(&next);
  }
  return order;
}

/// The root, and then again and again the joint that is furthest from those already chosen.
std::vector<int> spread_anchors(const PairStatistics& pairs) {
  const Eigen::ArrayXXf far = pairs.mean + pairs.spread;
  std::vector<int> anchors{0};
  Eigen::ArrayXf nearest = far.col(0);
  for (int next; std::ssize(anchors) < kAnchors && nearest.maxCoeff(&next) > 0;) {
    anchors.push_back(next);
    nearest = nearest.min(far.col(next));
  }
  return anchors;
}

std::vector<float> steadiness_of(const PairStatistics& pairs) {
  const Eigen::ArrayXf weights = (pairs.spread.colwise().mean() + 0.01f).pow(-6.f);
  const Eigen::ArrayXf shares = weights / weights.sum();
  return {shares.begin(), shares.end()};
}

/// The median of the poses that the clips begin and end in, once they are turned to `rig.rest`.
std::vector<float> median_pose(const Rig& rig, std::span<const Poses> samples) {
  std::vector<std::vector<float>> seen(rig.rest.size());
  for (const Poses& sample : samples) {
    Poses poses = sample;
    if (!rig.normalise(poses)) continue;
    for (int a = 0; a < rig.axes; ++a) {
      poses.axis(a).colwise() -= rig.centre(poses, a);
      for (int j = 0; j < rig.joints(); ++j) {
        if (!sample.has(j)) continue;
        for (int step : {0, kSampleSteps - 1})
          seen[a * rig.joints() + j].push_back(poses.path(j, a)[step]);
      }
    }
  }
  std::vector<float> pose(seen.size());
  std::ranges::transform(seen, pose.begin(), [](auto& values) { return median(values); });
  return pose;
}

/// Pairs each joint with the one nearest to its reflection in x, best pairs first, unless `twins`
/// is given. Returns how far off the reflections are, relative to the figure's width.
float pair_sides(const Figure& figure, std::vector<int>& twins) {
  const int joints = static_cast<int>(figure.rows());
  Figure reflected = figure;
  reflected.col(0) *= -1;
  const auto miss = [&](int a, int b) {
    return (figure.row(a) - reflected.row(b)).matrix().norm();
  };
  if (twins.empty()) {
    std::vector<std::tuple<float, int, int>> pairs;
    for (int a = 0; a < joints; ++a) {
      for (int b = a; b < joints; ++b) pairs.emplace_back(miss(a, b), a, b);
    }
    std::ranges::sort(pairs);
    twins.assign(joints, -1);
    for (const auto& [_, a, b] : pairs) {
      if (twins[a] < 0 && twins[b] < 0) twins[a] = b, twins[b] = a;
    }
    // Best first may cross close neighbours, such as wrists and hands; squares tell those apart.
    const auto cost = [&](int a, int b) { return miss(a, b) * miss(a, b); };
    for (int a = 0; a < joints; ++a) {
      for (int b = 0; b < a; ++b) {
        const int c = twins[a], d = twins[b];
        if (c == a || d == b || c == b) continue;
        if (cost(a, d) + cost(b, c) >= cost(a, c) + cost(b, d)) continue;
        twins[a] = d, twins[d] = a, twins[b] = c, twins[c] = b;
      }
    }
  }
  float misses = 0, width = 1e-9f;
  for (int j = 0; j < joints; ++j) {
    misses += miss(j, twins[j]);
    width += std::abs(figure(j, 0) - figure(twins[j], 0));
  }
  return misses / width;
}

/// Sets the twins, and turns the usual pose until x is the axis that it is most symmetric in.
void find_sides(Rig& rig, const std::vector<int>& known_twins) {
  const int turns = rig.axes == 3 && rig.removes_heading ? 36 : 1;
  const Eigen::MatrixXf rest = rig.rest_figure();
  float least = INFINITY;
  for (int i = 0; i < turns; ++i) {
    const float angle = std::numbers::pi_v<float> * i / turns;
    const Figure turned = rest.lazyProduct(rotation(rig.axes, 0, rig.axes - 1, angle));
    std::vector<int> twins = known_twins;
    if (const float miss = pair_sides(turned, twins); i == 0 || miss < least) {
      least = miss;
      rig.twins = twins;
      rig.rest.assign(turned.data(), turned.data() + turned.size());
    }
  }
}

/// The clips' pairs in the rig's order. A joint whose twin is not in the rig is its own.
std::vector<int> twins_among(std::span<const int> sources, std::span<const int> twins) {
  std::vector<int> among;
  for (std::size_t j = 0; j < sources.size() && !twins.empty(); ++j) {
    const std::size_t twin = std::ranges::find(sources, twins[sources[j]]) - sources.begin();
    among.push_back(static_cast<int>(twin < sources.size() ? twin : j));
  }
  return among;
}

}  // namespace

Rig learn_rig(std::span<const Clip> clips, std::span<const int> twins, bool removes_size,
              bool removes_heading) {
  Rig rig;
  rig.clip_joints = clips[0].joints;
  rig.axes = clips[0].axes;
  rig.removes_size = removes_size;
  rig.removes_heading = removes_heading;
  const std::vector<int> usual = usual_joints(clips);
  PairStatistics pairs = pair_statistics(samples_of(clips, usual));
  const std::vector<int> order = grow_tree(pairs, rig.parents);
  pairs = {pairs.mean(order, order), pairs.spread(order, order)};
  for (int j = 0; j < std::ssize(order); ++j) {
    rig.sources.push_back(usual[order[j]]);
    rig.lengths.push_back(pairs.mean(j, rig.parents[j]));
  }
  rig.anchors = spread_anchors(pairs);
  rig.steadiness = steadiness_of(pairs);

  // One clip gives the first heading; each median then aligns the clips better.
  const std::vector<Poses> samples = samples_of(clips, rig.sources);
  rig.rest.resize(rig.joints() * rig.axes);
  const auto fullest = std::ranges::min_element(
      samples, {}, [](const Poses& poses) { return poses.values.isNaN().count(); });
  rig.rest = median_pose(rig, {fullest, 1});
  for (int round = 0; round < 3; ++round) rig.rest = median_pose(rig, samples);
  find_sides(rig, twins_among(rig.sources, twins));
  return rig;
}

}  // namespace limbwise::gesture
