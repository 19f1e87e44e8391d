#include "limbwise/fuzzy/scaling.hpp"

#include <cmath>
#include <string>

#include "fuzzy/src/ebf_kernel.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::fuzzy {

Scaling Scaling::of(const TableView& values) {
  Scaling scaling{Vector::Zero(values.cols()), Vector::Zero(values.cols())};
  Eigen::ArrayXd column;
  for (Index i = 0; i < values.cols(); ++i) {
    // In units of the largest value, no square overflows or vanishes.
    column = values.col(i);
    const double largest = column.abs().maxCoeff();
    if (largest < 1e-290) continue;
    column /= largest;
    const double mean = column.mean(), deviation = std::sqrt((column - mean).square().mean());
    scaling.means[i] = mean * largest;
    scaling.scales[i] = deviation > 1e-14 ? deviation * largest : 0;  // else it is only rounding
  }
  return scaling;
}

Matrix Scaling::standardised(const TableView& values) const {
  Matrix result(values.rows(), values.cols());
  standardise(values, result);
  return result;
}

void Scaling::standardise(const TableView& values, Eigen::Ref<Matrix> into) const {
  for (Index i = 0; i < values.cols(); ++i) {
    const double inverse = scales[i] > 0 ? 1 / scales[i] : 0;
    LIMBWISE_DISPATCH(standardise_column)(values.data() + i, values.outerStride(), values.rows(),
                                          means[i], inverse, into.col(i).data());
  }
}

void require_finite(const TableView& values, const char* name, Index first_row) {
  constexpr double kLargest = 1e300;
  if (values.outerStride() == values.cols() &&
      Eigen::Map<const Vector>(values.data(), values.size()).lpNorm<1>() < kLargest) {
    return;
  }
  for (Index row = 0; row < values.rows(); ++row) {
    for (Index column = 0; column < values.cols(); ++column) {
      const double value = values(row, column);
      if (std::abs(value) < kLargest) continue;
      throw InputError(std::string(name) + " contains " +
                       (std::isnan(value) ? "NaN" : "infinity or a value beyond 1e300") +
                       ", in row " + std::to_string(first_row + row) + ", column " +
                       std::to_string(column));
    }
  }
}

}  // namespace limbwise::fuzzy
