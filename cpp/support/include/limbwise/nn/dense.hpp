// Layers over row-major float matrices: one row a sample.
#pragma once

#include <span>
#include <vector>

#include "limbwise/nn/aligned_floats.hpp"

namespace limbwise::nn {

/// A view of rows that lie `stride` floats apart.
template <class T>
struct Rows {
  T* data;
  int stride;

  T* operator[](int row) const { return data + static_cast<std::ptrdiff_t>(row) * stride; }
  operator Rows<const T>() const { return {data, stride}; }
};

/// output = weights * input + bias.
class Dense {
 public:
  /// Outputs are computed, and written, in whole groups of this many.
  static constexpr int kGroup = 16;

  Dense() = default;
  /// `weights` has one row for each entry of `bias`.
  Dense(std::span<const float> weights, std::span<const float> bias);

  int inputs() const { return inputs_; }
  int outputs() const { return outputs_; }

  void apply(Rows<const float> input, int rows, Rows<float> output) const;
  /// Adds to what `output` holds, as a residual branch does.
  void add(Rows<const float> input, int rows, Rows<float> output) const;

 private:
  int inputs_ = 0, outputs_ = 0;
  AlignedFloats packed_;  // (group, input, output in group)
  std::vector<float> bias_;
};

/// A row of 2 * `width` values gives silu(first half) * second half. `width` is a multiple of 8.
void swiglu(Rows<const float> input, int rows, int width, Rows<float> output);

/// Divides each row by its root mean square. `width` is a multiple of 8.
void rms_norm(Rows<const float> input, int rows, int width, Rows<float> output);

}  // namespace limbwise::nn
