#include "limbwise/fuzzy/network.hpp"

#include "limbwise/fuzzy/ebf_layer.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::fuzzy {
namespace {

/// `answer(layer, block)` gives each block's rows of the result.
template <class Answer>
Table answer_all(const Network& network, const TableView& inputs, bool shares, Answer answer) {
  require(inputs.cols() == network.rules.inputs(), "the network has another number of inputs");
  const Index columns = shares ? network.rules.count() : network.rules.outputs();
  Table result(inputs.rows(), columns);
  const Index blocks = std::max<Index>(2000 / network.rules.weights.size(), 4);
  runtime::parallel_ranges(inputs.rows(), blocks * EbfLayer::kBlock, [&](Index first, Index last) {
    EbfLayer layer;
    Matrix block;
    for (; first < last; first += EbfLayer::kBlock) {
      const Index count = std::min(EbfLayer::kBlock, last - first);
      require_finite(inputs.middleRows(first, count), "X", first);
      layer.evaluate(network.rules, network.input, inputs.middleRows(first, count), !shares);
      answer(layer, block);
      if (columns == 1) {
        std::copy_n(block.data(), count, &result(first, 0));
      } else {
        result.middleRows(first, count) = block;
      }
    }
  });
  return result;
}

bool fits(const Scaling& scaling, Index columns) {
  return scaling.means.size() == columns && scaling.scales.size() == columns &&
         scaling.means.allFinite() && scaling.scales.allFinite() &&
         (scaling.scales.array() == 0 || scaling.scales.array() > 1e-305).all();
}

}  // namespace

void Network::check() const {
  const auto within = [](Index size, Index most) { return size >= 1 && size <= most; };
  require(within(rules.inputs(), kMaxInputs) && within(rules.outputs(), kMaxOutputs) &&
              within(rules.count(), kMaxRules),
          "a network has from 1 to 1000 inputs, outputs and rules");
  require(rules.widths.rows() == rules.inputs() && rules.widths.cols() == rules.count() &&
              rules.weights.rows() == rules.count() * rules.terms(),
          "the network's centres, widths and weights differ in shape");
  require(extremes.rows() == 2 && extremes.cols() == rules.outputs() && extremes.allFinite() &&
              (extremes.row(0).array() <= extremes.row(1).array()).all(),
          "the network's extremes do not fit it");
  require(fits(input, rules.inputs()) && fits(output, rules.outputs()),
          "the network's means and scales do not fit it");
  require((rules.centres.array().abs() < 1e30).all() &&
              (rules.weights.array().abs() < 1e30).all() &&
              (rules.widths.array() >= kNarrowest && rules.widths.array() <= kWidest).all(),
          "the network's centres, widths or weights are out of range");
}

Table Network::predict(const TableView& inputs) const {
  return answer_all(*this, inputs, false, [&](const EbfLayer& layer, Matrix& block) {
    block = layer.outputs();
    if (loss == Loss::kCrossEntropy) return softmax(block);
    for (Index k = 0; k < block.cols(); ++k) {
      block.col(k) = block.col(k).array() * output.scales[k] + output.means[k];
      if (rules.count() == 1) continue;
      const double margin = (extremes(1, k) - extremes(0, k)) / 4;
      block.col(k) =
          block.col(k).cwiseMax(extremes(0, k) - margin).cwiseMin(extremes(1, k) + margin);
    }
  });
}

Table Network::shares(const TableView& inputs) const {
  return answer_all(*this, inputs, true,
                    [](const EbfLayer& layer, Matrix& block) { block = layer.shares(); });
}

Matrix Network::errors(const TableView& inputs, const TableView& targets,
                       const Scaling& units) const {
  return units.standardised(targets) - units.standardised(predict(inputs));
}

Samples Network::standardise(const TableView& inputs, const TableView& targets) const {
  return {input.standardised(inputs), output.standardised(targets)};
}

void Network::rescale(Scaling new_input, Scaling new_output) {
  const Matrix old_means = new_input.standardised(input.means.transpose());
  for (Index i = 0; i < rules.inputs(); ++i) {
    const bool varies = input.scales[i] > 0 && new_input.scales[i] > 0;
    const double ratio = varies ? std::min(input.scales[i] / new_input.scales[i], 1e6) : 1;
    rules.centres.row(i) = rules.centres.row(i).array() * (varies ? ratio : 0) + old_means(i);
    rules.widths.row(i) = (rules.widths.row(i) * ratio).cwiseMax(kNarrowest).cwiseMin(kWidest);
  }
  input = std::move(new_input);
  output = std::move(new_output);
}

}  // namespace limbwise::fuzzy
