#pragma once

#include <algorithm>

#include "limbwise/nn/dense.hpp"

namespace limbwise::nn {

/// A batch of equally long sequences, a row a step. A row of zeros lies before and after each, so
/// that one matrix product slides a window of three steps over the whole batch.
class Sequences {
 public:
  void resize(int count, int steps, int channels) {
    count_ = count, steps_ = steps, channels_ = channels;
    values_.resize(static_cast<std::size_t>(rows() + 2) * channels);
    clear_borders();
  }
  void resize_like(const Sequences& other) { resize(other.count_, other.steps_, other.channels_); }

  void clear_borders() {
    for (int i = 0; i <= count_; ++i) std::fill_n(&values_[i * pitch()], channels_, 0.f);
  }

  int count() const { return count_; }
  int steps() const { return steps_; }
  int channels() const { return channels_; }
  /// Rows from the first step of the first sequence to the last of the last.
  int rows() const { return count_ * (steps_ + 1) - 1; }

  Rows<float> operator[](int i) { return {&values_[i * pitch() + channels_], channels_}; }
  Rows<const float> operator[](int i) const {
    return {&values_[i * pitch() + channels_], channels_};
  }

  /// A row a sequence, with its steps end to end.
  Rows<float> flat() { return {(*this)[0].data, static_cast<int>(pitch())}; }

 private:
  std::size_t pitch() const { return static_cast<std::size_t>(steps_ + 1) * channels_; }

  int count_ = 0, steps_ = 0, channels_ = 0;
  AlignedFloats values_;
};

}  // namespace limbwise::nn
