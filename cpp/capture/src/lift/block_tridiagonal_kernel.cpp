#include "limbwise/lift/block_tridiagonal.hpp"
#include "support/src/runtime/lanes.hpp"

namespace limbwise::lift::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr int kVectors = kBlock / kFloatLanes;

/// A row's coefficients on one frame, from vector `First` on, held in registers.
template <int First>
struct Coefficients {
  explicit Coefficients(const float* from) {
    LIMBWISE_UNROLL for (int v = First; v < kVectors; ++v) part[v] = load(from + v * kFloatLanes);
  }
  void subtract(float factor, const float* from) {
    LIMBWISE_UNROLL for (int v = First; v < kVectors; ++v) {
      part[v] -= factor * load(from + v * kFloatLanes);
    }
  }
  void write(float* to, float scale = 1) const {
    LIMBWISE_UNROLL for (int v = First; v < kVectors; ++v) {
      store(to + v * kFloatLanes, scale * part[v]);
    }
  }
  Floats part[kVectors];
};

// Cholesky's factorisation by rows. By symmetry, the multiple of pivot row p that a later row needs
// is found in row p itself, so no row waits for a value that it has just changed, and nothing left
// of the diagonal's vector is needed. The diagonal is left as its inverse.
template <int First = 0>
void factorise(BandFrame& frame) {
  for (int i = First * kFloatLanes; i < (First + 1) * kFloatLanes; ++i) {
    Coefficients<First> own(frame.own[i]);
    Coefficients<0> next(frame.next[i]);
    float rhs = frame.rhs[i];
    for (int p = 0; p < i; ++p) {
      const float factor = frame.own[p][i];
      own.subtract(factor, frame.own[p]);
      next.subtract(factor, frame.next[p]);
      rhs -= factor * frame.rhs[p];
    }
    const float inverse = 1 / square_root(own.part[First][i % kFloatLanes]);
    own.write(frame.own[i], inverse);
    next.write(frame.next[i], inverse);
    frame.rhs[i] = inverse * rhs;
    frame.own[i][i] = inverse;
  }
  if constexpr (First + 1 < kVectors) factorise<First + 1>(frame);
}

/// Takes a factorised frame's unknowns out of the next frame's equations, two rows at a time.
template <int First = 0>
void schur_update(const BandFrame& frame, BandFrame& following) {
  for (int i = First * kFloatLanes; i < (First + 1) * kFloatLanes; i += 2) {
    Coefficients<First> upper(following.own[i]), lower(following.own[i + 1]);
    for (int p = 0; p < kBlock; ++p) {
      upper.subtract(frame.next[p][i], frame.next[p]);
      lower.subtract(frame.next[p][i + 1], frame.next[p]);
    }
    upper.write(following.own[i]);
    lower.write(following.own[i + 1]);
  }
  if constexpr (First + 1 < kVectors) schur_update<First + 1>(frame, following);
}

Floats product(const float* a, const float* b) {
  Floats sum{};
  LIMBWISE_UNROLL for (int k = 0; k < kBlock; k += kFloatLanes) sum += load(a + k) * load(b + k);
  return sum;
}

}  // namespace

void eliminate(BandFrame* frames, long count) {
  for (long t = 0; t < count; ++t) {
    factorise(frames[t]);
    if (t + 1 == count) break;
    schur_update(frames[t], frames[t + 1]);
    Coefficients<0> rhs(frames[t + 1].rhs);
    for (int p = 0; p < kBlock; ++p) rhs.subtract(frames[t].rhs[p], frames[t].next[p]);
    rhs.write(frames[t + 1].rhs);
  }

  for (long t = count - 1; t >= 0; --t) {
    BandFrame& frame = frames[t];
    for (int i = 0; i < kBlock && t + 1 < count; ++i) {
      frame.rhs[i] -= sum_lanes(product(frame.next[i], frames[t + 1].rhs));
    }
    for (int i = kBlock - 1; i >= 0; --i) {
      const float solved = frame.rhs[i] *= frame.own[i][i];
      for (int p = 0; p < i; ++p) frame.rhs[p] -= frame.own[p][i] * solved;
    }
  }
}

}  // namespace limbwise::lift::LIMBWISE_LEVEL
