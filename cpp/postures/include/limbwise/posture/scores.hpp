// Which posture a person is in, frame by frame.
// The softmax of a fuzzy network (paper A) on features.hpp, averaged over time. Times must rise.
#pragma once

#include "limbwise/fuzzy/network.hpp"
#include "limbwise/posture/features.hpp"

namespace limbwise::posture {

inline constexpr std::array<std::string_view, 8> kNames = {
    "standing", "walking", "running", "sitting", "squatting", "jumping", "lying", "other"};

/// (time, posture): probabilities, as `kNames`. NaN where the trunk or a leg is missing.
/// `model` is the network of postures.npz.
fuzzy::Table scores(const fuzzy::Network& model, body::Times times,
                    std::span<const body::Pose> poses);

/// The mean over neighbouring frames. NaN rows stay so, and count for nothing.
fuzzy::Table smoothed(const fuzzy::TableView& scores, body::Times times);

}  // namespace limbwise::posture
