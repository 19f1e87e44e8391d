#include "limbwise/gesture/dropouts.hpp"

namespace limbwise::gesture {
namespace {

bool is_zero(const double* point, int axes) {
  return point[0] == 0 && point[1] == 0 && point[axes - 1] == 0;
}

}  // namespace

int joint_at_origin(std::span<const Clip> clips) {
  std::vector<std::size_t> zeros(clips[0].joints);
  std::size_t frames = 0;
  for (const Clip& clip : clips) {
    frames += clip.times.size();
    for (std::size_t frame = 0; frame < clip.times.size(); ++frame) {
      for (int j = 0; j < clip.joints; ++j) zeros[j] += is_zero(clip.at(frame, j), clip.axes);
    }
  }
  const auto most = std::ranges::max_element(zeros);
  return 2 * *most > frames ? static_cast<int>(most - zeros.begin()) : kNoJoint;
}

Clip without_dropouts(Clip clip, int origin_joint, std::vector<double>& storage) {
  storage.clear();
  const auto values = Eigen::ArrayXd::Map(clip.positions.data(), clip.positions.size());
  // Much the quicker test, which settles it for most clips.
  if (values.abs().minCoeff<Eigen::PropagateNaN>() > 0) return clip;
  const auto is_lost = [&](std::size_t frame, int joint) {
    return joint != origin_joint && is_zero(clip.at(frame, joint), clip.axes);
  };
  for (std::size_t frame = 0; frame < clip.times.size(); ++frame) {
    int lost = 0;
    for (int joint = 0; joint < clip.joints; ++joint) lost += is_lost(frame, joint);
    if (lost == 0) continue;
    if (storage.empty()) storage.assign(clip.positions.begin(), clip.positions.end());
    const bool all = lost >= clip.joints - 1 && origin_joint != kNoJoint;
    for (int joint = 0; joint < clip.joints; ++joint) {
      if (!all && !is_lost(frame, joint)) continue;
      std::fill_n(&storage[clip.at(frame, joint) - clip.positions.data()], clip.axes, NAN);
    }
  }
  if (!storage.empty()) clip.positions = storage;
  return clip;
}

}  // namespace limbwise::gesture
