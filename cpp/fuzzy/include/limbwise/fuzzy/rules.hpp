// First-order Takagi-Sugeno rules over standardised inputs. docs/methods/fuzzy.md gives the
// equations.
#pragma once

#include <Eigen/Core>

namespace limbwise::fuzzy {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Columns = Eigen::Ref<const Matrix>;
/// Users' data: one row a sample.
using Table = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using TableView = Eigen::Ref<const Table>;

/// Bounds on a width, in standard deviations of its input.
inline constexpr double kNarrowest = 0.01, kWidest = 100;

/// Rule j fires with strength exp(-|(x - centre) / width|² / 2) and concludes
/// constant + slopes · (x - centre). The output is the mean conclusion, weighted by strength.
struct Rules {
  Matrix centres, widths;  ///< (input, rule)
  Matrix weights;          ///< (rule * terms(), output): each rule's constant, then its slopes

  Index count() const { return centres.cols(); }
  Index inputs() const { return centres.rows(); }
  Index outputs() const { return weights.cols(); }
  Index terms() const { return inputs() + 1; }
  auto consequent(Index rule) const { return weights.middleRows(rule * terms(), terms()); }

  /// The new rule concludes zero.
  void add(const Vector& centre, const Vector& width);
  void remove(Index rule);

  /// Weights, centres and log widths in one vector, and back.
  Vector parameters() const;
  void set_parameters(const Vector& values);
};

/// Standardised samples, one a row.
struct Samples {
  Matrix inputs, targets;
  /// How much of an independent sample each is; see redundancy.hpp.
  Vector weights = Vector::Ones(inputs.rows());

  Index count() const { return inputs.rows(); }
  /// The number of independent target values.
  double values() const { return weights.sum() * targets.cols(); }
};

/// With cross-entropy, targets are one-hot and outputs are logits.
enum class Loss { kSquared, kCrossEntropy };

}  // namespace limbwise::fuzzy
