#include "limbwise/fuzzy/ebf_layer.hpp"

#include <numbers>

#include "fuzzy/src/ebf_kernel.hpp"

namespace limbwise::fuzzy {

void EbfLayer::evaluate(const Rules& rules, const Columns& inputs) {
  make_room(inputs.rows(), rules.inputs());
  inputs_.topRows(count_) = inputs;
  fire(rules, false);
}

void EbfLayer::evaluate(const Rules& rules, const Scaling& scaling, const TableView& inputs,
                        bool outputs_only) {
  make_room(inputs.rows(), rules.inputs());
  scaling.standardise(inputs, inputs_.topRows(count_));
  fire(rules, outputs_only);
}

void EbfLayer::make_room(Index samples, Index inputs) {
  count_ = samples;
  const Index stride = std::max(inputs_.rows(), (count_ + 7) / 8 * 8);
  if (inputs_.rows() != stride || inputs_.cols() != inputs) inputs_.setZero(stride, inputs);
}

void EbfLayer::fire(const Rules& rules, bool outputs_only) {
  const Index stride = inputs_.rows();
  shares_.resize(stride, rules.count());
  coverage_.resize(stride);
  conclusions_.resize(stride, rules.count() * rules.outputs());
  outputs_.resize(stride, rules.outputs());
  sharpness_ = std::sqrt(0.5 * std::numbers::log2e) / rules.widths.array();
  intercepts_.resize(rules.count(), rules.outputs());
  for (Index k = 0; k < rules.outputs(); ++k) {
    for (Index j = 0; j < rules.count(); ++j) {
      const auto weights = rules.consequent(j).col(k);
      intercepts_(j, k) = weights[0] - weights.tail(rules.inputs()).dot(rules.centres.col(j));
    }
  }
  LIMBWISE_DISPATCH(evaluate_rules)
  ({rules.centres.data(), sharpness_.data(), rules.weights.data(), intercepts_.data(),
    inputs_.data(), shares_.data(), coverage_.data(), conclusions_.data(), outputs_.data(),
    rules.count(), rules.inputs(), rules.outputs(), count_, stride, outputs_only});
}

void EbfLayer::weigh(const Eigen::Ref<const Vector>& weights) {
  shares_.topRows(count_).array().colwise() *= weights.array().sqrt().eval();
}

void EbfLayer::write_regressors(const Rules& rules, float* into, Index stride) const {
  LIMBWISE_DISPATCH(write_float_regressors)
  ({rules.centres.data(), inputs_.data(), shares_.data(), rules.count(), rules.inputs(), count_,
    inputs_.rows()},
   into, stride);
}

void EbfLayer::write_regressors(const Rules& rules, double* into, Index stride) const {
  LIMBWISE_DISPATCH(write_double_regressors)
  ({rules.centres.data(), inputs_.data(), shares_.data(), rules.count(), rules.inputs(), count_,
    inputs_.rows()},
   into, stride);
}

void EbfLayer::first_regressors(const Rules& rules, Vector& row) const {
  for (Index j = 0, column = 0; j < rules.count(); ++j) {
    const double share = row[column++] = shares_(0, j);
    for (Index i = 0; i < rules.inputs(); ++i) {
      row[column++] = share * (inputs_(0, i) - rules.centres(i, j));
    }
  }
}

void softmax(Eigen::Ref<Matrix> logits) {
  const Vector largest = logits.rowwise().maxCoeff();
  logits = (logits.colwise() - largest).array().max(-80.0).exp();
  const Vector sums = logits.rowwise().sum();
  logits.array().colwise() /= sums.array();
}

}  // namespace limbwise::fuzzy
