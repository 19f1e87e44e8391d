// The dense products and factorisations in which learning spends its time. Eigen's own are held
// to the baseline's vectors; these use the best that the processor has.
#pragma once

#include <cstdint>

#include "limbwise/fuzzy/ebf_layer.hpp"

namespace limbwise::fuzzy {

/// Room for a block of samples, in columns that start on whole vectors, which Eigen's do not.
template <class Scalar>
class Block {
 public:
  explicit Block(Index columns)
      : room_(EbfLayer::kBlock * columns + 64 / sizeof(Scalar)),
        values(room_.data() + -reinterpret_cast<std::uintptr_t>(room_.data()) % 64 / sizeof(Scalar),
               EbfLayer::kBlock, columns) {}
  Block(const Block&) = delete;

 private:
  Eigen::VectorX<Scalar> room_;

 public:
  Eigen::Map<Eigen::MatrixX<Scalar>> values;
};

/// Adds AᵀA to the upper triangle of `sums`, where A is the first `rows` rows of `block`. Its
/// further rows may be zeroed.
void add_gram(Block<float>& block, Index rows, Matrix& sums);
void add_gram(Block<double>& block, Index rows, Matrix& sums);

/// Adds LeftᵀRight to `sums`, likewise.
void add_products(Block<double>& left, Block<double>& right, Index rows, Matrix& sums);

/// The upper triangle of LᵀL, for a square L that is zero above its diagonal.
Matrix gram_of_lower(const Columns& lower);

/// LeftᵀRight, for heights that are a multiple of 8.
Matrix column_products(const Matrix& left, const Matrix& right);

/// Cholesky's factorisation in place. The leading square of `matrix` holds a positive definite A
/// in its upper triangle, which becomes R with RᵀR = A; further columns B become R⁻ᵀB. Returns
/// false if A is not positive definite.
bool cholesky(Matrix& matrix);

/// Solves A x = b in place, given such an R.
void cholesky_solve(const Matrix& factor, Eigen::Ref<Matrix> values);

/// R⁻ᵀ, given Rᵀ.
Matrix invert_lower(const Columns& lower);

}  // namespace limbwise::fuzzy
