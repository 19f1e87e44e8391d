#include "../../cpp/stepping_figure.hpp"
#include "harness.hpp"
#include "limbwise/lift/live.hpp"

void read(std::string_view bytes) {
  const lift::Network network(bytes);
  static const lift::KeypointMap map = figure::all_joints();
  lift::LiveLifter live(network, map, figure::camera());
  std::vector<double> times, xy;
  for (int frame = 0; frame < 4; ++frame) {
    times.push_back(frame / 30.0);
    const figure::Pixels pixels = figure::pixels_at(times.back());
    xy.insert(xy.end(), pixels.data(), pixels.data() + pixels.size());
    const lift::LivePose* found = live.push(times.back(), pixels.data(), nullptr);
    expect(!found || found->pose.allFinite(), "a live joint is not finite");
  }
  for (const body::Pose& pose : lift::lift(network, map, {times, xy, {}}, figure::camera()).poses) {
    expect(pose.allFinite(), "a joint is not finite");
  }
}
