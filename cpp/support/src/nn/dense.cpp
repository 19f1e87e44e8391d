#include "limbwise/nn/dense.hpp"

#include "limbwise/runtime/errors.hpp"
#include "support/src/nn/dense_kernel.hpp"

namespace limbwise::nn {
namespace {

Operands operands(Rows<const float> input, Rows<float> output, int rows, int inputs, int outputs) {
  return {input.data, output.data, input.stride, output.stride, rows, inputs, outputs};
}

}  // namespace

Dense::Dense(std::span<const float> weights, std::span<const float> bias)
    : outputs_(static_cast<int>(bias.size())), bias_(bias.begin(), bias.end()) {
  require(!bias.empty() && weights.size() % bias.size() == 0, "weights and bias differ in shape");
  inputs_ = static_cast<int>(weights.size() / bias.size());
  bias_.resize((bias.size() + kGroup - 1) / kGroup * kGroup);
  packed_.resize(bias_.size() * inputs_);
  for (size_t o = 0; o < bias.size(); ++o) {
    for (int i = 0; i < inputs_; ++i) {
      packed_[(o / kGroup * inputs_ + i) * kGroup + o % kGroup] = weights[o * inputs_ + i];
    }
  }
}

void Dense::apply(Rows<const float> input, int rows, Rows<float> output) const {
  const auto kernel = LIMBWISE_DISPATCH(multiply);
  kernel(operands(input, output, rows, inputs_, outputs_), packed_.data(), bias_.data(), false);
}

void Dense::add(Rows<const float> input, int rows, Rows<float> output) const {
  const auto kernel = LIMBWISE_DISPATCH(multiply);
  kernel(operands(input, output, rows, inputs_, outputs_), packed_.data(), bias_.data(), true);
}

void swiglu(Rows<const float> input, int rows, int width, Rows<float> output) {
  LIMBWISE_DISPATCH(swiglu)(operands(input, output, rows, 2 * width, width));
}

void rms_norm(Rows<const float> input, int rows, int width, Rows<float> output) {
  LIMBWISE_DISPATCH(rms_norm)(operands(input, output, rows, width, width));
}

}  // namespace limbwise::nn
