// Random numbers that are the same with every standard library: SplitMix64 (Steele et al. 2014).
#pragma once

#include <cstdint>

namespace limbwise::nn {

inline constexpr std::uint64_t kSplitMixStep = 0x9e3779b97f4a7c15;

inline std::uint64_t mix(std::uint64_t z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

/// The sequence's number at `index`, for randomness that needs no state.
inline std::uint64_t hash_index(std::uint64_t index) { return mix(index * kSplitMixStep); }

class Random {
 public:
  /// Each `stream` of one seed is a sequence of its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(seed) {
    state_ = bits() + stream;
    state_ = bits();
  }

  /// From 0 up to, but not including, 1.
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24f; }
  float between(float low, float high) { return low + (high - low) * uniform(); }
  float within(float reach) { return between(-reach, reach); }
  bool chance(float probability) { return uniform() < probability; }
  int below(std::size_t count) { return static_cast<int>((bits() >> 32) * count >> 32); }

 private:
  std::uint64_t bits() { return mix(state_ += kSplitMixStep); }

  std::uint64_t state_;
};

}  // namespace limbwise::nn
