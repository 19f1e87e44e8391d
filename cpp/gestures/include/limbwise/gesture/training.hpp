// Learning gestures: random kernels, paper B's convolutional networks, and the examples to compare
// with (docs/methods/gestures.md). The clips must share one skeleton, and hold at least two
// classes.
#pragma once

#include <cstdint>

#include "limbwise/gesture/model.hpp"
#include "limbwise/runtime/options.hpp"

namespace limbwise::gesture {

/// The method's steps. Leaving one out shows what it is worth.
struct Steps {
  bool trimming = true;     ///< the smallest extent in time
  bool scaling = true;      ///< and in space
  bool convolution = true;  ///< without it, windows are one step wide
  bool prelu = true;        ///< without it, ReLU
  bool pooling = true;
  bool dense = true;  ///< without it, the fully connected layer only serves in training
  bool similarity = true;
  bool augmentation = true;
  bool ensemble = true;  ///< without it, one network sees all features
  bool kernels = true;   ///< without them, the networks decide alone, as in the paper
  bool networks = true;

  bool alters_networks() const {
    return !(convolution && prelu && pooling && dense && similarity && ensemble);
  }

  static void fields(auto& self, auto visit) {
    visit("trimming", self.trimming, Flag{});
    visit("scaling", self.scaling, Flag{});
    visit("convolution", self.convolution, Flag{});
    visit("prelu", self.prelu, Flag{});
    visit("pooling", self.pooling, Flag{});
    visit("dense", self.dense, Flag{});
    visit("similarity", self.similarity, Flag{});
    visit("augmentation", self.augmentation, Flag{});
    visit("ensemble", self.ensemble, Flag{});
    visit("kernels", self.kernels, Flag{});
    visit("networks", self.networks, Flag{});
  }
};

struct TrainOptions {
  std::uint64_t seed = 0;
  /// Multiplies the length of training.
  double effort = 1;
  /// Let the model find gestures in untrimmed recordings.
  bool spotting = true;
  /// Also learn each gesture's mirror image, unless that looks like another gesture.
  bool mirror = true;
  /// In 3D, ignore which way the body faces.
  bool any_heading = true;
  Steps steps;

  /// Each joint's twin on the other side, or itself. If empty, twins are found from the poses.
  std::vector<int> twins;
  /// Who did each clip, numbered from 0. If given, calibration holds out whole people.
  std::vector<int> groups;
  /// Called on the caller's thread with the work done and in all. It may throw to stop training.
  std::function<void(int, int)> progress;

  static void fields(auto& self, auto visit) {
    visit("seed", self.seed, Range{0, 0x1p63});
    visit("effort", self.effort, Range{0.01, 100});
    visit("spotting", self.spotting, Flag{});
    visit("mirror", self.mirror, Flag{});
    visit("any_heading", self.any_heading, Flag{});
    Steps::fields(self.steps, visit);
  }
};

/// `labels` are numbered from 0, with none left out. The same seed gives the same model on any
/// number of threads.
Model train(std::span<const Clip> clips, std::span<const int> labels, const TrainOptions& options);

}  // namespace limbwise::gesture
