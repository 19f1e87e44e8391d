#include "limbwise/nn/trainer.hpp"

namespace limbwise::nn {
namespace {

constexpr float kMuonRate = 0.07f, kAdamRate = 0.004f, kWarmUp = 0.05f;
constexpr float kLabelSmoothing = 0.1f;
constexpr float kDropout = 0.15f;  // The share of a sample's input channels that is blanked.

}  // namespace

Trainer::Trainer(ConvNetShape shape, Random random, bool learns_leaks)
    : network_(std::move(shape)),
      random_(random),
      learns_leaks_(learns_leaks),
      muons_(network_.shape().stages.size()),
      adams_(network_.layers().size()),
      slopes_(network_.parameters().size()) {
  network_.randomise(random_);
  if (!learns_leaks_) network_.zero_leaks();
  inputs_.resize(kBatch, network_.shape().steps, network_.shape().inputs);
}

void Trainer::draw_batch(const Sampler& sampler) {
  const int classes = network_.shape().outputs, channels = inputs_.channels();
  targets_.assign(kBatch * classes, 0);
  std::vector<float> kept(channels);
  for (int i = 0; i < kBatch; ++i) {
    sampler(random_, inputs_[i], std::span(targets_).subspan(i * classes, classes));
    for (float& factor : kept) factor = !random_.chance(kDropout) / (1 - kDropout);
    for (int step = 0; step < inputs_.steps(); ++step) {
      float* row = inputs_[i][step];
      for (int c = 0; c < channels; ++c) row[c] *= kept[c];
    }
  }
  for (float& target : targets_) target += kLabelSmoothing * (1.f / classes - target);
}

void Trainer::step(const Sampler& sampler, float progress) {
  draw_batch(sampler);
  network_.forward(inputs_, pass_);
  network_.backward(inputs_, targets_, pass_, slopes_);

  const float schedule = std::min(progress / kWarmUp, (1 - progress) / (1 - kWarmUp));
  const auto layers = network_.layers();
  const auto values = network_.parameters();
  for (std::size_t i = 0; i < layers.size(); ++i) {
    std::size_t first = layers[i].first, end = values.size();
    if (i < muons_.size()) {
      muons_[i].step(layers[i].convolution, &values[first], &slopes_[first], schedule * kMuonRate);
      first += layers[i].convolution.weights();
      end = learns_leaks_ ? layers[i + 1].first : layers[i].leaks();
    }
    adams_[i].step(values.subspan(first, end - first), {&slopes_[first], end - first},
                   schedule * kAdamRate);
  }
}

}  // namespace limbwise::nn
