// A trained gesture recogniser. `train` makes one; docs/methods/gestures.md describes the method.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "limbwise/gesture/dropouts.hpp"
#include "limbwise/gesture/exemplars.hpp"
#include "limbwise/nn/conv_net.hpp"

namespace limbwise::gesture {

inline constexpr int kMaxClasses = 4096;
inline constexpr int kModelVersion = 2;

struct Member {
  View view;
  nn::ConvNet network;
};

/// What the parts of a model make of one clip, before calibration.
struct Activations {
  std::vector<float> scores;         ///< from the networks' fully connected layers, averaged
  std::vector<float> similarities;   ///< of the networks' pooled values to each class's template
  std::vector<float> kernel_scores;  ///< averaged
  std::vector<float> likenesses;     ///< to each class's nearest example
  Exemplars::Query query;
  std::vector<float> features;  ///< each network's last pooled values

  /// How far a class's kernel score lies below the 1 of a perfect example.
  float shortfall(int label) const { return std::max(1 - kernel_scores[label], 0.f); }
};

struct Verdict {
  std::vector<float> probabilities;
  int label;
  /// The label's probability times the clip's similarity to that class.
  float familiarity;
  /// Whether the clip is familiar enough to be one of the classes at all.
  bool known;
};

struct Model {
  /// Version 1 has no kernels or exemplars, and takes zeros for real positions.
  int version = kModelVersion;
  Rig rig;
  int origin_joint = kNoJoint;
  Standardiser standardiser;
  int trims_time = true;
  /// Either of these two may be empty.
  std::vector<Member> members;
  std::vector<KernelClassifier> kernels;
  /// Each class's mean `Activations::features`.
  std::vector<float> templates;
  /// A class's log-odds are `inverse_temperature` times a weighted sum of its `Activations`.
  float dense_weight = 1, similarity_weight = 0, kernel_weight = 0, likeness_weight = 0;
  float inverse_temperature = 1;
  Exemplars exemplars;
  /// Without networks, the `shortfall` that is half familiar.
  float shortfall_tolerance = 1;
  float least_familiarity = 0;

  /// Beside `members`, a network with one more output, for a window with no whole gesture.
  std::vector<Member> spotters;
  /// The lengths of the windows that a spotter tries, in the training clips' unit of time.
  static constexpr float kFastest = 0.75f, kSlowest = 1.4f;  // times the examples' lengths
  float shortest = 0, typical = 0, longest = 0;

  int classes() const {
    return kernels.empty() ? members.front().network.shape().outputs
                           : kernels.front().scores.dense.outputs();
  }
  bool spots() const { return version == 1 ? !spotters.empty() : typical > 0; }

  /// Throws unless the clip is sound and has the skeleton that was trained on.
  void check(const Clip& clip) const;
  /// See `without_dropouts`.
  Clip mended(const Clip& clip, std::vector<double>& storage) const {
    return version == 1 ? clip : without_dropouts(clip, origin_joint, storage);
  }
  Interval extent_of(const Clip& clip) const {
    return trims_time ? moving_extent(clip) : clip.whole();
  }
  /// Normalised, or nothing if the window shows too little of the body.
  std::optional<Poses> poses_in(const Clip& clip, Interval window, int steps = kSteps) const;

  Activations forward(const Poses& poses) const;
  std::vector<float> log_odds(const Activations& activations) const;
  Verdict predict(const Poses& poses) const;

  /// Each clip should hold one gesture. An error names the first clip that cannot be used.
  std::vector<Verdict> classify(std::span<const Clip> clips) const;

  std::string bytes() const;
  /// Throws if they are damaged.
  static Model from_bytes(std::string_view bytes);
};

/// Calls `task(i)` for each clip, on all threads. Of the input errors, the first clip's is thrown.
void for_each_clip(std::size_t count, const std::function<void(std::size_t)>& task);

/// Like `Model::poses_in`, but throws.
Poses required_poses(const Model& model, const Clip& clip, Interval window, int steps = kSteps);

}  // namespace limbwise::gesture
