#include "fuzzy/src/algebra_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::fuzzy::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

template <class Scalar>
void products(const Products<Scalar> job) {
  using Vector = decltype(load(job.left));
  constexpr int kLanes = sizeof(Vector) / sizeof(Scalar), kLeft = 4, kRight = 3;
  for (Index j = 0; j < job.right_count; j += kRight) {
    for (Index i = 0; i < job.left_count && i < j + kRight + job.below; i += kLeft) {
      // Past the last column a tile reads that column again, and drops the result.
      const Scalar *left[kLeft], *right[kRight];
      LIMBWISE_UNROLL for (int a = 0; a < kLeft; ++a) {
        left[a] = job.left + minimum(i + a, job.left_count - 1) * job.left_stride;
      }
      LIMBWISE_UNROLL for (int b = 0; b < kRight; ++b) {
        right[b] = job.right + minimum(j + b, job.right_count - 1) * job.right_stride;
      }
      Vector sums[kLeft][kRight] = {};
      for (Index s = 0; s < job.length; s += kLanes) {
        Vector rights[kRight];
        LIMBWISE_UNROLL for (int b = 0; b < kRight; ++b) rights[b] = load(right[b] + s);
        LIMBWISE_UNROLL for (int a = 0; a < kLeft; ++a) {
          const Vector value = load(left[a] + s);
          LIMBWISE_UNROLL for (int b = 0; b < kRight; ++b) sums[a][b] += value * rights[b];
        }
      }
      LIMBWISE_UNROLL for (int b = 0; b < kRight; ++b) {
        LIMBWISE_UNROLL for (int a = 0; a < kLeft; ++a) {
          if (i + a >= job.left_count || j + b >= job.right_count) continue;
          job.result[(j + b) * job.result_stride + i + a] += job.sign * sum_lanes(sums[a][b]);
        }
      }
    }
  }
}

}  // namespace

void add_float_products(const Products<float>& job) { products(job); }
void add_double_products(const Products<double>& job) { products(job); }

double givens_update(double* __restrict factor, double* __restrict row, Index size, Index width) {
  double weight = 1;
  for (Index i = 0; i < size; ++i, factor += width) {
    const double lead = row[i];
    if (lead * lead < 1e-40) continue;
    const double pivot = factor[i] + weight * lead * lead, share = weight / pivot;
    const double gain = share * lead;
    weight = share * factor[i];
    factor[i] = pivot;
    // Vectors count back from the end, so each pass loads the row as the pass before stored it.
    Index k = i + 1;
    for (; (width - k) % kDoubleLanes != 0; ++k) {
      row[k] -= lead * factor[k];
      factor[k] += gain * row[k];
    }
    for (; k < width; k += kDoubleLanes) {
      const Doubles kept = load(factor + k), rest = load(row + k) - lead * kept;
      store(row + k, rest);
      store(factor + k, kept + gain * rest);
    }
  }
  return weight;
}

void back_substitute(const double* factor, double* solution, Index size, Index width,
                     Index column) {
  for (Index i = size - 1; i >= 0; --i) {
    const double* row = factor + i * width;
    // The newest entries come last and singly, so that the next row need not wait for them.
    Doubles sums{};
    Index k = size;
    for (; k - kDoubleLanes > i + 4; k -= kDoubleLanes) {
      sums += load(row + k - kDoubleLanes) * load(solution + k - kDoubleLanes);
    }
    double rest = row[column] - sum_lanes(sums);
    while (--k > i) rest -= row[k] * solution[k];
    solution[i] = rest;
  }
}

}  // namespace limbwise::fuzzy::LIMBWISE_LEVEL
