#include "limbwise/lift/block_tridiagonal.hpp"
#include "support/src/runtime/lanes.hpp"

namespace limbwise::lift::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr int kVectors = kBlock / kDoubleLanes;

/// A row's coefficients on one frame, from vector `First` on, held in registers.
template <int First>
struct Coefficients {
  explicit Coefficients(const double* from) {
    LIMBWISE_UNROLL for (int v = First; v < kVectors; ++v) part[v] = load(from + v * kDoubleLanes);
  }
  void subtract(double factor, const double* from) {
    LIMBWISE_UNROLL for (int v = First; v < kVectors; ++v) {
      part[v] -= factor * load(from + v * kDoubleLanes);
    }
  }
  void write(double* to) const {
    LIMBWISE_UNROLL for (int v = First; v < kVectors; ++v) store(to + v * kDoubleLanes, part[v]);
  }
  Doubles part[kVectors];
};

// An LDL factorisation by rows. By symmetry, the multiple of pivot row p that a later row needs
// is found in row p itself, so no row waits for a value that it has just changed, and nothing left
// of the diagonal's vector is needed.
template <int First = 0>
void factorise(BandRow* rows, double* inverse) {
  for (int i = First * kDoubleLanes; i < (First + 1) * kDoubleLanes; ++i) {
    Coefficients<First> own(rows[i].own);
    Coefficients<0> next(rows[i].next);
    double rhs = rows[i].rhs;
    for (int p = 0; p < i; ++p) {
      const double factor = rows[p].own[i] * inverse[p];
      own.subtract(factor, rows[p].own);
      next.subtract(factor, rows[p].next);
      rhs -= factor * rows[p].rhs;
    }
    own.write(rows[i].own);
    next.write(rows[i].next);
    rows[i].rhs = rhs;
    inverse[i] = 1 / rows[i].own[i];
  }
  if constexpr (First + 1 < kVectors) factorise<First + 1>(rows, inverse);
}

/// Takes a factorised frame's unknowns out of the next frame's equations.
template <int First = 0>
void schur_update(const BandRow* rows, const double* inverse, BandRow* following) {
  for (int i = First * kDoubleLanes; i < (First + 1) * kDoubleLanes; ++i) {
    Coefficients<First> own(following[i].own);
    double rhs = following[i].rhs;
    LIMBWISE_UNROLL for (int p = 0; p < kBlock; ++p) {
      const double factor = rows[p].next[i] * inverse[p];
      own.subtract(factor, rows[p].next);
      rhs -= factor * rows[p].rhs;
    }
    own.write(following[i].own);
    following[i].rhs = rhs;
  }
  if constexpr (First + 1 < kVectors) schur_update<First + 1>(rows, inverse, following);
}

}  // namespace

void eliminate(BandFrame* frames, long count) {
  double inverse[kBlock];
  for (long t = 0; t < count; ++t) {
    factorise(frames[t].rows, inverse);
    if (t + 1 < count) schur_update(frames[t].rows, inverse, frames[t + 1].rows);
  }

  double later[kBlock] = {};
  for (long t = count - 1; t >= 0; --t) {
    BandRow* rows = frames[t].rows;
    double solved[kBlock];
    for (int i = 0; i < kBlock; ++i) {
      Doubles sum{};
      for (int k = 0; k < kBlock; k += kDoubleLanes)
        sum += load(rows[i].next + k) * load(later + k);
      solved[i] = rows[i].rhs;
      for (int lane = 0; lane < kDoubleLanes; ++lane) solved[i] -= sum[lane];
      inverse[i] = 1 / rows[i].own[i];
    }
    for (int i = kBlock - 1; i >= 0; --i) {
      later[i] = rows[i].rhs = solved[i] * inverse[i];
      for (int p = 0; p < i; ++p) solved[p] -= rows[p].own[i] * later[i];
    }
  }
}

}  // namespace limbwise::lift::LIMBWISE_LEVEL
