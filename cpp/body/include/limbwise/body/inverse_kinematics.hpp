// Each segment's rotation from the joint centres, in closed form.
//
// A bone points at its end. Centres leave its twist open, so that follows the hinge below it where
// the hinge is bent, a straight leg follows its foot, and otherwise it is the least turn from the
// parent. A bend the wrong way is hyperextension, and no half turn of the limb.
#pragma once

#include "limbwise/body/model.hpp"

namespace limbwise::body {

/// A frame is NaN where a joint at either end of its bone is missing, or both are in one place.
/// The pelvis needs only its hips, and the trunk any two of hips, waist, shoulders and neck.
Frames segment_frames(const Pose& pose);

}  // namespace limbwise::body
