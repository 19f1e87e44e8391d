#include "limbwise/nn/muon.hpp"

#include <Eigen/Core>

namespace limbwise::nn {
namespace {

constexpr int kGroup = Dense::kGroup, kIterations = 4;
constexpr float kMomentum = 0.9f, kWeightDecay = 0.02f;
using Values = Eigen::Map<Eigen::ArrayXf>;

/// Calls `copy(place in packed weights, place in a row-major matrix)` for each group of outputs.
template <class Copy>
void for_groups(long rows, int columns, Copy copy) {
  for (int column = 0; column < columns; column += kGroup) {
    for (long row = 0; row < rows; ++row)
      copy(column * rows + row * kGroup, row * columns + column);
  }
}

void unpack(const float* packed, int rows, int columns, float* matrix) {
  for_groups(rows, columns, [&](long p, long m) { std::copy_n(packed + p, kGroup, matrix + m); });
}

}  // namespace

// Newton-Schulz steps, X <- X (a + b XᵀX + c (XᵀX)²), with the layers' own products.
void orthogonalise(const Convolution& layer, float* weights) {
  const int rows = layer.width * layer.inputs, side = layer.outputs;
  const Convolution square{1, side, side};
  const Eigen::Index tall = layer.weights(), small = square.parameters();
  AlignedFloats room(2 * tall + 3 * small);
  Values x(room.data(), tall), next(x.data() + tall, tall), gram_rows(next.data() + tall, small);
  Values gram(gram_rows.data() + small, small), factor(gram.data() + small, small);
  const auto matrix = [&](Values& values) { return Rows<float>{values.data(), side}; };
  unpack(weights, rows, side, x.data());
  x /= x.matrix().norm() + 1e-10f;
  for (int i = 0; i < kIterations; ++i) {
    square.parameter_gradients(matrix(x), matrix(x), rows, gram.data());
    unpack(gram.data(), side, side, gram_rows.data());
    square.parameter_gradients(matrix(gram_rows), matrix(gram_rows), side, factor.data());
    factor = 2.0315f * factor - 4.775f * gram;
    for (int k = 0; k < side; ++k) factor[(k / kGroup * side + k) * kGroup + k % kGroup] += 3.4445f;
    factor.tail(side) = 0;  // the biases
    square.apply(factor.data(), matrix(x), rows, matrix(next));
    x = next;
  }
  for_groups(rows, side, [&](long p, long m) { std::copy_n(&x[m], kGroup, weights + p); });
}

void Muon::step(const Convolution& layer, float* weights, float* gradients, float rate) {
  const Eigen::Index count = layer.weights();
  momentum_.resize(count);
  Values values(weights, count), direction(gradients, count), momentum(momentum_.data(), count);
  // The offset keeps an idle weight's momentum out of the slow subnormal numbers.
  momentum = kMomentum * momentum + direction + 1e-15f;
  direction += kMomentum * momentum;
  orthogonalise(layer, gradients);
  values -= rate * (direction + kWeightDecay * values);
}

}  // namespace limbwise::nn
