#include "limbwise/gesture/features.hpp"

#include "gestures/src/image_kernel.hpp"

namespace limbwise::gesture {
namespace {

constexpr float kTravelWeight = 2;  // It has few columns.
using Columns = Eigen::Ref<Eigen::ArrayXXf>;

int width_of(const Rig& rig, int kind) {
  switch (kind) {
    case kBones:
      return (rig.joints() - 1) * rig.axes;
    case kDistances:
      return rig.joints() * static_cast<int>(rig.anchors.size());
    case kTravel:
      return 2 * rig.axes;
    case kSpeeds:
      return rig.joints();
    default:
      return rig.joints() * rig.axes;
  }
}

/// The change from `back` steps earlier to `ahead` steps later, or as far as the ends allow.
void change(const Eigen::Ref<const Eigen::ArrayXXf>& values, int back, int ahead, Columns changes) {
  const int steps = static_cast<int>(values.rows()), inner = steps - back - ahead;
  changes.middleRows(back, inner) = values.bottomRows(inner) - values.topRows(inner);
  for (int t = 0; t < back; ++t) changes.row(t) = values.row(t + ahead) - values.row(0);
  for (int t = steps - ahead; t < steps; ++t) {
    changes.row(t) = values.row(steps - 1) - values.row(t - back);
  }
}

/// The lengths of vectors whose axes lie side by side, `count` columns each.
Eigen::ArrayXXf lengths(const Eigen::Ref<const Eigen::ArrayXXf>& vectors, int count) {
  Eigen::ArrayXXf squares = vectors.leftCols(count).square();
  for (int a = count; a < vectors.cols(); a += count)
    squares += vectors.middleCols(a, count).square();
  return squares.sqrt();
}

void bone_directions(const Rig& rig, const Poses& poses, Columns out) {
  const int bones = rig.joints() - 1;
  for (int a = 0; a < rig.axes; ++a) {
    for (int j = 1; j <= bones; ++j) {
      out.col(a * bones + j - 1) = poses.path(j, a) - poses.path(rig.parents[j], a);
    }
  }
  const Eigen::ArrayXXf inverse = (lengths(out, bones) + kShortestBone).inverse();
  for (int a = 0; a < rig.axes; ++a) out.middleCols(a * bones, bones) *= inverse;
}

void fill(const Rig& rig, const Poses& poses, int kind, Columns out) {
  const int joints = rig.joints(), axes = rig.axes;
  switch (kind) {
    case kBones:
      return bone_directions(rig, poses, out);
    case kDistances:
      for (int k = 0; k < std::ssize(rig.anchors); ++k) {
        const auto kernel = LIMBWISE_DISPATCH(distances_to);
        kernel(poses.values.data(), joints, axes, rig.anchors[k], &out(0, k * joints));
      }
      return;
    case kOffsets:
      for (int a = 0; a < axes; ++a) {
        out.middleCols(a * joints, joints) = poses.axis(a).colwise() - rig.centre(poses, a);
      }
      return;
    case kTravel:
      for (int a = 0; a < axes; ++a) {
        out.col(a) = rig.centre(poses, a);
        out.col(a) -= out.col(a).mean();
      }
      return change(out.leftCols(axes), 1, 1, out.rightCols(axes));
    case kSlowVelocities:
      return change(poses.values, 2, 2, out);
    case kSpeeds:
      out = lengths(features_of(rig, poses, {kFastVelocities}), joints);
      return;
    case kFastVelocities:
      return change(poses.values, 0, 1, out);
  }
}

}  // namespace

int View::columns(const Rig& rig) const {
  int count = 0;
  for (int kind = first; kind < end; ++kind) count += width_of(rig, kind);
  return count;
}

Eigen::ArrayXXf features_of(const Rig& rig, const Poses& poses, View view) {
  static_assert(kSteps == kImageRows);
  Eigen::ArrayXXf features(kSteps, view.columns(rig));
  for (int kind = view.first, column = 0; kind < view.end; column += width_of(rig, kind++)) {
    fill(rig, poses, kind, features.middleCols(column, width_of(rig, kind)));
  }
  return features;
}

Standardiser Standardiser::learn(const Rig& rig, std::span<const Poses> examples) {
  Eigen::ArrayXf mean = Eigen::ArrayXf::Zero(View{}.columns(rig)), spread = mean;
  for (const Poses& poses : examples) mean += features_of(rig, poses).colwise().mean();
  mean /= examples.size();
  for (const Poses& poses : examples) {
    spread += (features_of(rig, poses).rowwise() - mean.transpose()).square().colwise().mean();
  }
  spread = (spread / examples.size()).sqrt();
  // A joint that hardly moves shows mostly jitter, so its kind's spread counts too.
  for (int kind = 0; kind < kFeatureKinds; ++kind) {
    auto own = spread.segment(View{kind}.first_column(rig), width_of(rig, kind));
    if (own.size() > 0) own = 0.5f * (own + own.mean());
    if (kind == kTravel) own /= kTravelWeight;
  }
  const Eigen::ArrayXf scales = spread.max(1e-3f).inverse();
  return {{mean.begin(), mean.end()}, {scales.begin(), scales.end()}};
}

void Standardiser::draw(const Rig& rig, const Poses& poses, View view,
                        nn::Rows<float> image) const {
  const Eigen::ArrayXXf features = features_of(rig, poses, view);
  const int first = view.first_column(rig);
  const auto kernel = LIMBWISE_DISPATCH(standardise);
  kernel(features.data(), view.columns(rig), &means[first], &scales[first], image.data,
         image.stride);
}

}  // namespace limbwise::gesture
