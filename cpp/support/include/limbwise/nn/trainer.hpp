// Teaching a `ConvNet` from samples that are made up as it goes.
#pragma once

#include <functional>

#include "limbwise/nn/adam.hpp"
#include "limbwise/nn/conv_net.hpp"
#include "limbwise/nn/muon.hpp"

namespace limbwise::nn {

class Trainer {
 public:
  static constexpr int kBatch = 64;

  /// Fills in one sequence, and the probability of each class, which is 0 beforehand.
  using Sampler = std::function<void(Random&, Rows<float> input, std::span<float> target)>;

  /// Without `learns_leaks`, the activation is ReLU.
  Trainer(ConvNetShape shape, Random random, bool learns_leaks);

  /// Learns from one batch. `progress`, from 0 to 1, sets the rate: up briefly, then down to 0.
  void step(const Sampler& sampler, float progress);

  const ConvNet& network() const { return network_; }

 private:
  void draw_batch(const Sampler& sampler);

  ConvNet network_;
  Random random_;
  bool learns_leaks_;
  std::vector<Muon> muons_;  // for each stage's weights
  std::vector<Adam> adams_;  // for the rest of each layer
  Sequences inputs_;
  std::vector<float> targets_;
  AlignedFloats slopes_;
  Pass pass_;
};

}  // namespace limbwise::nn
