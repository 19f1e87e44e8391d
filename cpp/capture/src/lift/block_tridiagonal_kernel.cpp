#include "limbwise/lift/block_tridiagonal.hpp"
#include "support/src/runtime/lanes.hpp"

namespace limbwise::lift::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr int kVectors = kBlock / kFloatLanes;

/// A row's coefficients on one frame, from vector `First` on, held in registers.
template <int First>
struct Coefficients {
  Coefficients() = default;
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

/// Takes a factorised frame's unknowns out of the next frame's equations.
template <int First = 0>
void schur_update(const BandFrame& frame, BandFrame& following) {
  // Enough independent sums to hide the latency of each, and few enough for the registers.
  constexpr int kLeft = kVectors - First, kRows = kLeft == 1 ? kFloatLanes : kLeft <= 3 ? 4 : 2;
  for (int i = First * kFloatLanes; i < (First + 1) * kFloatLanes; i += kRows) {
    Coefficients<First> rows[kRows];
    LIMBWISE_UNROLL for (int r = 0; r < kRows; ++r) {
      rows[r] = Coefficients<First>(following.own[i + r]);
    }
    for (int p = 0; p < kBlock; ++p) {
      LIMBWISE_UNROLL for (int r = 0; r < kRows; ++r) {
        rows[r].subtract(frame.next[p][i + r], frame.next[p]);
      }
    }
    LIMBWISE_UNROLL for (int r = 0; r < kRows; ++r) rows[r].write(following.own[i + r]);
  }
  if constexpr (First + 1 < kVectors) schur_update<First + 1>(frame, following);
}

Floats product(const float* a, const float* b, int first) {
  Floats sum{};
  for (int k = first; k < kBlock; k += kFloatLanes) sum += load(a + k) * load(b + k);
  return sum;
}

/// Solves a factorised frame, a vector of unknowns at a time, given the next frame's if any.
void back_substitute(BandFrame& frame, const float* following) {
  LIMBWISE_UNROLL for (int first = kBlock - kFloatLanes; first >= 0; first -= kFloatLanes) {
    Floats solved{};
    float rest[kFloatLanes];
    LIMBWISE_UNROLL for (int i = 0; i < kFloatLanes; ++i) {
      Floats known = product(frame.own[first + i], frame.rhs, first + kFloatLanes);
      if (following) known += product(frame.next[first + i], following, 0);
      rest[i] = frame.rhs[first + i] - sum_lanes(known);
    }
    LIMBWISE_UNROLL for (int i = kFloatLanes - 1; i >= 0; --i) {
      solved[i] = rest[i] *= frame.own[first + i][first + i];
      LIMBWISE_UNROLL for (int p = 0; p < i; ++p) rest[p] -=
          frame.own[first + p][first + i] * rest[i];
    }
    store(frame.rhs + first, solved);
  }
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
    back_substitute(frames[t], t + 1 < count ? frames[t + 1].rhs : nullptr);
  }
}

}  // namespace limbwise::lift::LIMBWISE_LEVEL
