#include "limbwise/formats/bvh.hpp"

#include "harness.hpp"
#include "limbwise/formats/world_transform.hpp"

namespace {

/// Where the seeds' rig has each of our joints.
constexpr int kNodes[body::kJoints] = {6,  10, 7,  11, 8,  12, 13, 17, 14,
                                       18, 15, 19, 16, 20, 1,  2,  3,  4};

std::vector<body::Pose> poses_of(const formats::Bvh& bvh) {
  std::vector<int> chosen;
  for (const int node : kNodes) chosen.push_back(node % bvh.rig().size());
  std::vector<body::Pose> poses(bvh.frames());
  bvh.locate(chosen, poses[0].data());
  return poses;
}

}  // namespace

void read(std::string_view bytes) {
  const formats::Bvh bvh(bytes);
  const auto poses = poses_of(bvh);
  runtime::set_vector_level("baseline");
  const auto plain = poses_of(bvh);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    expect(poses[i].allFinite(), "a place is not finite");
    expect((poses[i] - plain[i]).norm() <= 1e-6 * (1 + plain[i].norm()), "vector levels differ");
  }
  formats::rest_frames(poses, bvh.frame_time());
  formats::has_crown(poses);
  const formats::WorldTransform transform = formats::find_world_transform(poses, {});
  expect(transform.matrix.allFinite() && std::isfinite(transform.floor_offset),
         "no finite placement");
}
