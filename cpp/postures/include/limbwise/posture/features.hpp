// What the posture model sees of each frame.
//
// Nothing depends on place, heading, body size, frame rate or side, nor on travel across the room:
// a treadmill or a moving camera gives the same features.
// python/limbwise/reference/postures.py is the same in plain NumPy.
#pragma once

#include "limbwise/body/skeleton.hpp"
#include "limbwise/body/timeline.hpp"
#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::posture {

struct Feature {
  std::string_view name, unit;  ///< "legs" is the person's leg length.
};

inline constexpr std::array<Feature, 19> kFeatures = {{
    {"shoulders", "°"},
    {"elbows", "°"},
    {"straighter hip", "°"},
    {"other hip", "°"},
    {"straighter knee", "°"},
    {"other knee", "°"},
    {"trunk tilt", "°"},
    {"pelvis above foot", "legs"},
    {"pelvis behind feet", "legs"},
    {"weight behind feet", "legs"},
    {"feet apart", "legs"},
    {"foot raised", "legs"},
    {"knee rate", "√(°/s)"},
    {"stride rate", "√(legs/s)"},
    {"foot rate", "√(legs/s)"},
    {"pace", "√(legs/s)"},
    {"bounce", "√(legs/s)"},
    {"clearance", "√legs"},
    {"highest clearance", "√legs"},
}};
inline constexpr int kTrunkTilt = 6, kPelvisAboveFoot = 7;

/// (time, feature). Rows are NaN where the trunk or a leg is missing.
fuzzy::Table features(body::Times times, std::span<const body::Pose> poses);

}  // namespace limbwise::posture
