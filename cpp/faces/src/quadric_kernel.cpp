#include "faces/src/quadric_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::face::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr int kTerms = kQuadricTerms;
constexpr int kPowerOfX[kTerms] = {0, 1, 0, 2, 1, 0}, kPowerOfY[kTerms] = {0, 0, 1, 0, 1, 2};

/// Gaussian elimination. Lanes whose matrix is near singular become NaN.
void solve(Floats (&matrix)[kTerms][kTerms], Floats (&values)[kTerms]) {
  const Floats least = 1e-5f * matrix[0][0];
  Floats inverses[kTerms];
  LIMBWISE_UNROLL for (int k = 0; k < kTerms; ++k) {
    inverses[k] = matrix[k][k] > least ? 1 / matrix[k][k] : splat(__builtin_nanf(""));
    LIMBWISE_UNROLL for (int i = k + 1; i < kTerms; ++i) {
      const Floats factor = matrix[k][i] * inverses[k];
      LIMBWISE_UNROLL for (int j = i; j < kTerms; ++j) matrix[i][j] -= factor * matrix[k][j];
      values[i] -= factor * values[k];
    }
  }
  LIMBWISE_UNROLL for (int k = kTerms - 1; k >= 0; --k) {
    LIMBWISE_UNROLL for (int j = k + 1; j < kTerms; ++j) values[k] -= matrix[k][j] * values[j];
    values[k] *= inverses[k];
  }
}

void fit_lanes(QuadricJob& job, int lane) {
  const Ints counts = load_as<Ints>(job.counts + lane);
  int longest = 0;
  for (int i = 0; i < kFloatLanes; ++i) longest = maximum(longest, counts[i]);
  const auto along = [&](int point, int axis) {
    const float* offset = job.offsets + point * 3 * kPatches + lane;
    const auto& direction = job.frames[axis];
    return load(offset) * load(direction[0] + lane) +
           load(offset + kPatches) * load(direction[1] + lane) +
           load(offset + 2 * kPatches) * load(direction[2] + lane);
  };
  // Each tangent is scaled by the points' spread, so single precision serves in any unit.
  Floats shrink[2];
  for (int axis = 0; axis < 2; ++axis) {
    Floats squares{};
    for (int i = 0; i < longest; ++i) squares += along(i, axis) * along(i, axis);
    shrink[axis] = square_root(__builtin_convertvector(counts, Floats) / squares);
  }
  Floats moments[5][5] = {}, values[kTerms] = {};
  for (int i = 0; i < longest; ++i) {
    const Floats x = along(i, 0) * shrink[0], y = along(i, 1) * shrink[1], z = along(i, 2);
    Floats weight = i < counts ? splat(1) : Floats{};
    if (job.tapered) {
      const Floats root = 1 + 0.25f * (x * x + y * y);
      weight /= root * root;
    }
    LIMBWISE_UNROLL for (int p = 0; p < 5; ++p, weight *= x) {
      Floats product = weight;
      LIMBWISE_UNROLL for (int q = 0; p + q < 5; ++q, product *= y) {
        moments[p][q] += product;
        if (p + q < 3) values[(p + q) * (p + q + 1) / 2 + q] += product * z;
      }
    }
  }
  Floats matrix[kTerms][kTerms];
  LIMBWISE_UNROLL for (int i = 0; i < kTerms; ++i) {
    LIMBWISE_UNROLL for (int j = i; j < kTerms; ++j) {
      matrix[i][j] = moments[kPowerOfX[i] + kPowerOfX[j]][kPowerOfY[i] + kPowerOfY[j]];
    }
  }
  solve(matrix, values);
  const auto [u, v] = shrink;
  const Floats scales[kTerms] = {splat(1), u, v, 2 * u * u, u * v, 2 * v * v};
  for (int k = 0; k < kTerms; ++k) store(job.terms[k] + lane, values[k] * scales[k]);
}

}  // namespace

void fit_quadrics(QuadricJob& job) {
  for (int lane = 0; lane < kPatches; lane += kFloatLanes) fit_lanes(job, lane);
}

}  // namespace limbwise::face::LIMBWISE_LEVEL
