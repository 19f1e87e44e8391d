#include "limbwise/nn/conv_net.hpp"

#include <cmath>

#include "limbwise/nn/prelu_pooling.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::nn {
namespace {

constexpr int kMaxSteps = 256, kMaxChannels = 1024, kMaxStages = 16, kWidestEnd = 1 << 16;
constexpr float kFirstLeak = 0.1f;

/// Replaces the scores by the gradients of the mean cross-entropy, which it returns.
float cross_entropy(Sequences& scores, std::span<const float> targets, int classes) {
  float loss = 0;
  for (int i = 0; i < scores.count(); ++i) {
    const std::span<float> row(scores[i].data, scores.channels());
    softmax(row.first(classes));
    for (int c = 0; c < classes; ++c) {
      const float target = targets[i * classes + c];
      loss -= target * std::log(row[c]);
      row[c] = (row[c] - target) / scores.count();
    }
    std::ranges::fill(row.subspan(classes), 0.f);
  }
  return loss / scores.count();
}

}  // namespace

void softmax(std::span<float> scores) {
  const float highest = std::ranges::max(scores);
  float total = 0;
  for (float& score : scores) total += score = std::exp(std::max(score - highest, -40.f));
  for (float& score : scores) score /= total;
}

std::vector<ConvNet::Layer> ConvNet::layers_of(const ConvNetShape& shape) {
  const auto check = [](bool fits) { require(fits, "the network's layers do not fit together"); };
  const auto up_to = [](int value, int most) { return value >= 1 && value <= most; };
  check(up_to(shape.steps, kMaxSteps) && up_to(shape.inputs, kWidestEnd) &&
        up_to(shape.outputs, kWidestEnd) && up_to(std::ssize(shape.stages), kMaxStages));
  check(shape.stages[0].width == 1);  // It may read a part of each row.
  std::vector<Layer> layers;
  int steps = shape.steps, channels = shape.inputs;
  std::size_t first = 0;
  for (const Stage& stage : shape.stages) {
    check((stage.width == 1 || stage.width == 3) && up_to(stage.channels, kMaxChannels) &&
          stage.channels % Dense::kGroup == 0 && stage.pool >= 1 && steps % stage.pool == 0);
    layers.push_back({{stage.width, channels, stage.channels}, first});
    first = layers.back().leaks() + stage.channels;
    steps /= stage.pool, channels = stage.channels;
  }
  layers.push_back(
      {{1, steps * channels, (shape.outputs + Dense::kGroup - 1) / Dense::kGroup * Dense::kGroup},
       first});
  return layers;
}

std::size_t ConvNet::size_of(const ConvNetShape& shape) { return layers_of(shape).back().leaks(); }

ConvNet::ConvNet(ConvNetShape shape)
    : shape_(std::move(shape)), layers_(layers_of(shape_)), parameters_(layers_.back().leaks()) {}

void ConvNet::randomise(Random& random) {
  for (const Layer& layer : layers_) {
    const Convolution& convolution = layer.convolution;
    const float reach = std::sqrt(2.f / (convolution.width * convolution.inputs));
    std::generate_n(&parameters_[layer.first], convolution.weights(),
                    [&] { return random.within(reach); });
    if (&layer == &layers_.back()) break;
    std::fill_n(&parameters_[layer.leaks()], convolution.outputs, kFirstLeak);
  }
}

void ConvNet::zero_leaks() {
  for (std::size_t s = 0; s < shape_.stages.size(); ++s) {
    std::fill_n(&parameters_[layers_[s].leaks()], shape_.stages[s].channels, 0.f);
  }
}

void ConvNet::forward(const Sequences& input, Pass& pass, int first_channel) const {
  const std::size_t stages = shape_.stages.size();
  pass.sums.resize(stages);
  pass.pooled.resize(stages);
  for (std::size_t s = 0; s < stages; ++s) {
    const Sequences& below = s ? pass.pooled[s - 1] : input;
    const Layer& layer = layers_[s];
    pass.sums[s].resize(below.count(), below.steps(), layer.convolution.outputs);
    const Rows<const float> rows{below[0].data + (s ? 0 : first_channel), below.channels()};
    layer.convolution.apply(&parameters_[layer.first], rows, below.rows(), pass.sums[s][0]);
    prelu_pool(pass.sums[s], &parameters_[layer.leaks()], shape_.stages[s].pool, pass.pooled[s]);
  }
  const Layer& last = layers_.back();
  pass.scores.resize(input.count(), 1, last.convolution.outputs);
  last.convolution.apply(&parameters_[last.first], pass.pooled.back().flat(), input.count(),
                         pass.scores.flat());
}

float ConvNet::backward(const Sequences& input, std::span<const float> targets, Pass& pass,
                        std::span<float> grad_parameters) const {
  const float loss = cross_entropy(pass.scores, targets, shape_.outputs);
  const Layer& last = layers_.back();
  last.convolution.parameter_gradients(pass.pooled.back().flat(), pass.scores.flat(), input.count(),
                                       &grad_parameters[last.first]);
  pass.grad_pooled.resize_like(pass.pooled.back());
  last.convolution.input_gradients(&parameters_[last.first], pass.scores.flat(), input.count(),
                                   pass.grad_pooled.flat());
  for (std::size_t s = shape_.stages.size(); s-- > 0;) {
    const Sequences& below = s ? pass.pooled[s - 1] : input;
    const Layer& layer = layers_[s];
    prelu_pool_gradients(pass.sums[s], &parameters_[layer.leaks()], pass.grad_pooled,
                         pass.grad_sums, &grad_parameters[layer.leaks()]);
    layer.convolution.parameter_gradients(below[0], pass.grad_sums[0], below.rows(),
                                          &grad_parameters[layer.first]);
    if (s == 0) break;
    pass.grad_pooled.resize_like(below);
    layer.convolution.input_gradients(&parameters_[layer.first], pass.grad_sums[0], below.rows(),
                                      pass.grad_pooled[0]);
  }
  return loss;
}

}  // namespace limbwise::nn
