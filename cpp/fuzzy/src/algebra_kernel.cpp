#include "fuzzy/src/algebra_kernel.hpp"

#include "support/src/nn/group_lanes.hpp"

namespace limbwise::fuzzy::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

/// The sum of each vector's lanes. They go by reference, since they may be wider than this file's
/// flags allow.
template <class Scalar, class Vector>
LIMBWISE_INLINE void sum_four(const Vector& a, const Vector& b, const Vector& c, const Vector& d,
                              Scalar* totals) {
  if constexpr (sizeof a > 16) {
    typedef Scalar Half __attribute__((vector_size(sizeof(Vector) / 2)));
    const Vector* whole[] = {&a, &b, &c, &d};
    Half sums[4];
    LIMBWISE_UNROLL for (int v = 0; v < 4; ++v) {
      Half halves[2];
      __builtin_memcpy(halves, whole[v], sizeof a);
      sums[v] = halves[0] + halves[1];
    }
    sum_four<Scalar>(sums[0], sums[1], sums[2], sums[3], totals);
  } else if constexpr (sizeof a == 2 * sizeof(Scalar)) {
    store(totals, Vector{a[0], b[0]} + Vector{a[1], b[1]});
    store(totals + 2, Vector{c[0], d[0]} + Vector{c[1], d[1]});
  } else {
    const Vector ab = Vector{a[0], b[0], a[1], b[1]} + Vector{a[2], b[2], a[3], b[3]};
    const Vector cd = Vector{c[0], d[0], c[1], d[1]} + Vector{c[2], d[2], c[3], d[3]};
    store(totals, Vector{ab[0], ab[1], cd[0], cd[1]} + Vector{ab[2], ab[3], cd[2], cd[3]});
  }
}

/// Tiles of 4 by `kRight` sums, which is as many as the registers hold.
template <int kBytes, int kRight, class Scalar>
LIMBWISE_INLINE void tiles(const Products<Scalar>& job) {
  typedef Scalar Vector __attribute__((vector_size(kBytes)));
  constexpr int kLanes = kBytes / sizeof(Scalar), kLeft = 4;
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
        LIMBWISE_UNROLL for (int b = 0; b < kRight; ++b)
            __builtin_memcpy(&rights[b], right[b] + s, kBytes);
        LIMBWISE_UNROLL for (int a = 0; a < kLeft; ++a) {
          Vector value;
          __builtin_memcpy(&value, left[a] + s, kBytes);
          LIMBWISE_UNROLL for (int b = 0; b < kRight; ++b) sums[a][b] += value * rights[b];
        }
      }
      LIMBWISE_UNROLL for (int b = 0; b < kRight; ++b) {
        Scalar totals[kLeft];
        sum_four<Scalar>(sums[0][b], sums[1][b], sums[2][b], sums[3][b], totals);
        if (j + b >= job.right_count) continue;
        double* result = job.result + (j + b) * job.result_stride + i;
        if (i + kLeft <= job.left_count) {
          LIMBWISE_UNROLL for (int a = 0; a < kLeft; ++a) result[a] += job.sign * totals[a];
        } else {
          for (int a = 0; i + a < job.left_count; ++a) result[a] += job.sign * totals[a];
        }
      }
    }
  }
}

#ifdef LIMBWISE_BUILDING_AVX2
template <class Scalar>
LIMBWISE_WIDE void wide_products(const Products<Scalar> job) {
  tiles<64, 6>(job);
}
#endif

template <class Scalar>
void products(const Products<Scalar> job) {
#ifdef LIMBWISE_BUILDING_AVX2
  if (vector_level() == VectorLevel::kAvx512) return wide_products(job);
#endif
  tiles<LIMBWISE_VECTOR_BYTES, 3>(job);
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

void forward_substitute(const double* factor, double* values, Index size, Index width,
                        Index count) {
  // Four solved rows are taken from each later one at a time.
  for (Index first = 0; first < size; first += 4) {
    const Index end = minimum(first + 4, size);
    const double *rows = factor + first * width, *solved = values + first * count;
    for (Index k = first + 1; k < end; ++k) {
      for (Index i = first; i < k; ++i) {
        for (Index c = 0; c < count; ++c)
          values[k * count + c] -= factor[i * width + k] * values[i * count + c];
      }
    }
    for (Index k = end; k < size; ++k) {
      double* __restrict later = values + k * count;
      const double a = rows[k], b = rows[width + k], c = rows[2 * width + k],
                   d = rows[3 * width + k];
      const auto taken = [&](auto read) {
        return a * read(0) + b * read(1) + c * read(2) + d * read(3);
      };
      Index n = 0;
      for (; n + kDoubleLanes <= count; n += kDoubleLanes) {
        store(later + n,
              load(later + n) - taken([&](int i) { return load(solved + i * count + n); }));
      }
      for (; n < count; ++n) later[n] -= taken([&](int i) { return solved[i * count + n]; });
    }
  }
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
