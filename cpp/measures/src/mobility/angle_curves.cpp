#include "limbwise/measures/mobility/angle_curves.hpp"

#include <string>

#include "limbwise/body/segment_angle_margins.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::mobility {
namespace {

using namespace body;

constexpr int kFirstOfSegments = kClinicalNames.size();
constexpr double kLongestLapse = 1.0001;  // Seconds for which an elbow may seem straight.

/// Noise must not straighten an elbow for a moment, or bend one.
void steady_rotation(Times times, Curve elbow, std::span<double> rotation) {
  const auto off_square = [](double flexion) { return std::abs(flexion - 90); };
  for (Row row = 0, known = -1; row < std::ssize(times); ++row) {
    if (std::isnan(rotation[row])) continue;
    const bool is_brief = known >= 0 && times[row] - times[known] <= kLongestLapse;
    for (Row gap = known + 1; is_brief && gap < row; ++gap) {
      const double share = (times[gap] - times[known]) / (times[row] - times[known]);
      if (off_square(elbow[gap]) >= 60) {
        rotation[gap] = std::lerp(rotation[known], rotation[row], share);
      }
    }
    known = row;
  }
  const std::vector<double> usual = smoothed(elbow, kRate / 2);
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (!(off_square(usual[row]) < 60 && off_square(elbow[row]) < 80)) rotation[row] = NAN;
  }
}

}  // namespace

std::string_view angle_name(int angle) {
  return angle < kFirstOfSegments ? kClinicalNames[angle]
                                  : kSegmentAngleNames[angle - kFirstOfSegments];
}

std::vector<int> joints_of(int angle) {
  return angle < kFirstOfSegments ? joints_of_angle(angle)
                                  : joints_of_segment_angle(angle - kFirstOfSegments);
}

AngleKind::AngleKind(std::string_view wanted) {
  constexpr std::string_view kLeft = "left_";
  for (first = 0; first < kAngles; first += sides) {
    name = angle_name(first);
    sides = name.starts_with(kLeft) ? 2 : 1;
    if (sides == 2) name.remove_prefix(kLeft.size());
    if (name == wanted) return;
  }
  throw InputError("there is no angle '" + std::string(wanted) + "'");
}

AngleCurves::AngleCurves(const Signals& signals, const FootSlopes& foot_slopes,
                         const Uncertainty& uncertainty)
    : signals_(&signals), uncertainty_(uncertainty), curves_(kAngles * signals.size()) {
  require(uncertainty.spreads.empty() || (uncertainty.poses.size() == uncertainty.spreads.size() &&
                                          signals.frames.back() < std::ssize(uncertainty.poses)),
          "each frame needs a pose and its spreads");
  MotionView view{signals.times, signals.poses};
  std::ranges::copy(signals.landmarks, view.landmarks.begin());
  std::ranges::copy(signals.rotations, view.rotations.begin());
  const std::vector<MotionAngles> angles = motion_angles(view, foot_slopes);
  const std::size_t rows = angles.size();
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t angle = 0;
    for (const double value : angles[row].clinical) curves_[angle++ * rows + row] = value;
    for (const double value : angles[row].segment) curves_[angle++ * rows + row] = value;
  }
  const AngleKind elbow("elbow_flexion"), rotation("shoulder_rotation");
  for (int side = 0; side < 2; ++side) {
    steady_rotation(signals.times, (*this)[elbow.first + side],
                    std::span(curves_).subspan((rotation.first + side) * rows, rows));
  }
}

std::vector<AngleValues> AngleCurves::margins(std::span<const Row> rows) const {
  std::vector<AngleValues> found(rows.size());
  Goniometer
      goniometer;  // It follows the rows, since an arm overhead has the angles of its way up.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    require(rows[i] >= 0 && rows[i] < signals_->size(), "a row lies outside the curve");
    found[i].fill(NAN);
    if (uncertainty_.spreads.empty()) continue;
    const Row frame = signals_->frames[rows[i]];
    const Pose& pose = uncertainty_.poses[frame];
    const LinkSpreads& spreads = uncertainty_.spreads[frame];
    goniometer.measure(measured_links(pose));
    SegmentAngles segment;
    for (int k = 0; k < std::ssize(segment); ++k)
      segment[k] = (*this)[kFirstOfSegments + k][rows[i]];
    std::ranges::copy(angle_margins(goniometer, pose, spreads, uncertainty_.camera),
                      found[i].begin());
    std::ranges::copy(segment_angle_margins(segment, pose, spreads, uncertainty_.camera),
                      found[i].begin() + kFirstOfSegments);
  }
  return found;
}

}  // namespace limbwise::mobility
