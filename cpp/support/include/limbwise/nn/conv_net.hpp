// A classifier of sequences: stages of convolution, PReLU and pooling, then a dense layer.
#pragma once

#include <span>
#include <vector>

#include "limbwise/nn/convolution.hpp"
#include "limbwise/nn/random.hpp"
#include "limbwise/nn/sequences.hpp"

namespace limbwise::nn {

struct Stage {
  int width;     ///< 1 or 3
  int channels;  ///< A multiple of 16.
  int pool;      ///< Divides the steps that are left.
};

struct ConvNetShape {
  int steps = 0, inputs = 0, outputs = 0;
  std::vector<Stage> stages;
};

/// What one pass through a network leaves behind. Reusing it saves allocations.
struct Pass {
  std::vector<Sequences> sums, pooled;  // a stage each
  Sequences scores;                     ///< One step a sequence, padded to 16 channels.
  Sequences grad_sums, grad_pooled;
};

class ConvNet {
 public:
  struct Layer {
    Convolution convolution;
    std::size_t first;  ///< Where its parameters begin.
    std::size_t leaks() const { return first + convolution.parameters(); }
  };

  ConvNet() = default;
  /// All parameters are zero. Throws if the stages do not fit together.
  explicit ConvNet(ConvNetShape shape);
  /// How many parameters such a network has, without making one.
  static std::size_t size_of(const ConvNetShape& shape);

  const ConvNetShape& shape() const { return shape_; }
  /// The stages, then the fully connected layer.
  std::span<const Layer> layers() const { return layers_; }
  /// For each stage its convolution's parameters and its leaks; then those of the last layer.
  std::span<float> parameters() { return parameters_; }
  std::span<const float> parameters() const { return parameters_; }

  void randomise(Random& random);
  /// Sets every leak to 0, which turns PReLU into ReLU.
  void zero_leaks();

  /// Reads `shape().inputs` channels from `first_channel` on, and fills `pass.scores`.
  void forward(const Sequences& input, Pass& pass, int first_channel = 0) const;

  /// After `forward` from channel 0: the mean cross-entropy against `targets`, a row of
  /// probabilities a sequence, and its gradient by each parameter.
  float backward(const Sequences& input, std::span<const float> targets, Pass& pass,
                 std::span<float> grad_parameters) const;

 private:
  static std::vector<Layer> layers_of(const ConvNetShape& shape);

  ConvNetShape shape_;
  std::vector<Layer> layers_;
  AlignedFloats parameters_;
};

/// Turns scores into probabilities.
void softmax(std::span<float> scores);

}  // namespace limbwise::nn
