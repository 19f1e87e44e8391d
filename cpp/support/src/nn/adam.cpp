#include "limbwise/nn/adam.hpp"

#include <cmath>

#include "support/src/nn/learning_kernel.hpp"

namespace limbwise::nn {

void Adam::step(std::span<float> values, std::span<const float> gradients, float rate) {
  mean_.resize(values.size());
  square_.resize(values.size());
  ++steps_;
  // The newest gradient's share of an average that has no bias towards its start at zero.
  const auto share = [&](double beta) {
    return static_cast<float>((1 - beta) / (1 - std::pow(beta, steps_)));
  };
  const auto kernel = LIMBWISE_DISPATCH(adam_update);
  kernel({values.data(), mean_.data(), square_.data(), gradients.data(), std::ssize(values), rate,
          share(0.9), share(0.99)});
}

}  // namespace limbwise::nn
