#include "limbwise/fuzzy/learner.hpp"

#include <cmath>
#include <numeric>

#include "limbwise/fuzzy/growth.hpp"
#include "limbwise/fuzzy/refinement.hpp"
#include "limbwise/nn/random.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr Index kMaxTerms = 4096;  // of all rules together; a sample costs their square
constexpr std::size_t kLongestHistory = 4096;

/// Targets less outputs. For classes it is the step in the logits that Böhning's bound on the
/// cross-entropy allows, so that least squares serves both losses.
Matrix errors_of(const EbfLayer& layer, const Columns& targets, Loss loss) {
  if (loss == Loss::kSquared) return targets - layer.outputs();
  Matrix probabilities = layer.outputs();
  softmax(probabilities);
  return 2 * (targets - probabilities);
}

}  // namespace

Learner::Learner(Index inputs, Index outputs, const LearnerOptions& options)
    : options_(options),
      memory_(options.memory, std::max<Index>(inputs, 0), std::max<Index>(outputs, 0)) {
  require(inputs >= 1 && inputs <= kMaxInputs, "a fuzzy network takes from 1 to 1000 inputs");
  require(outputs >= 1 && outputs <= kMaxOutputs, "a fuzzy network has from 1 to 1000 outputs");
  check_fields(options);
  network_ = {Scaling::identity(inputs), Scaling::identity(outputs),
              Rules{Matrix(inputs, 0), Matrix(inputs, 0), Matrix(0, outputs)}, options.loss,
              Matrix::Zero(2, outputs)};
  network_.rules.add(Vector::Zero(inputs), Vector::Constant(inputs, kBackgroundWidth));
  if (options.loss == Loss::kCrossEntropy) ridge_.slope = 0.3;
}

template <class Change>
void Learner::transaction(Change change) {
  Network before = network_;
  const std::int64_t pruned = pruned_;
  try {
    change();
  } catch (...) {
    network_ = std::move(before), pruned_ = pruned, stale_ = true;
    throw;
  }
}

void Learner::check(const TableView& inputs, const TableView& targets) const {
  require(inputs.cols() == network_.rules.inputs() && targets.cols() == network_.rules.outputs(),
          "the network has another number of inputs or outputs");
  require(inputs.rows() == targets.rows(), "X and y differ in length");
  require(inputs.rows() > 0, "there are no samples");
  require_finite(inputs, "X");
  require_finite(targets, "y");
}

void Learner::learn(const TableView& inputs, const TableView& targets) {
  check(inputs, targets);
  for (Index n = 0; n < inputs.rows(); ++n) learn_one(inputs.row(n), targets.row(n));
}

void Learner::fit(const TableView& inputs, const TableView& targets, bool refined) {
  check(inputs, targets);
  std::vector<Index> order(inputs.rows());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 1; i < order.size(); ++i)
    std::swap(order[i], order[nn::hash_index(i) % (i + 1)]);
  const Table x = inputs(order, Eigen::all), y = targets(order, Eigen::all);
  // Refinement does more for the later samples than further reviews would.
  const Index streamed = refined ? std::min(x.rows(), options_.memory) : x.rows();
  for (Index n = 0; n < streamed; ++n) learn_one(x.row(n), y.row(n));
  for (Index n = streamed; n < x.rows(); ++n) remember(x.row(n), y.row(n));
  if (refined) return refine_on(x, y);
  if (options_.loss == Loss::kCrossEntropy) return;
  least_squares_ = OrthogonalLeastSquares(network_.rules, network_.standardise(x, y), ridge_);
  least_squares_.solve(network_.rules.weights);
}

void Learner::refine() {
  require(memory_.count() > 0, "there are no samples");
  refine_on(memory_.inputs(), memory_.targets());
}

void Learner::refine_on(const TableView& inputs, const TableView& targets) {
  Rules& rules = network_.rules;
  const bool squared = options_.loss == Loss::kSquared;
  transaction([&] {
    if (squared) network_.rescale(Scaling::of(inputs), Scaling::of(targets));
    ridge_ = refine_rules(rules, network_.standardise(inputs, targets), options_.loss, ridge_,
                          most_rules());
  });
  stale_ = true;
}

void Learner::resume(Network network, const TableView& inputs, const TableView& targets,
                     const Ridge& ridge, std::int64_t seen, std::vector<Milestone> history) {
  network.check();
  require(memory_.seen() == 0 && network.loss == options_.loss, "the learner cannot resume this");
  require(ridge.constant > 0 && ridge.slope > 0 && seen < (std::int64_t{1} << 60) &&
              network.rules.weights.rows() <= kMaxTerms,
          "the learner's state is out of range");
  check(inputs, targets);
  require(network.rules.inputs() == inputs.cols() && network.rules.outputs() == targets.cols(),
          "the memory does not fit the network");
  network_ = std::move(network);
  for (Index n = 0; n < inputs.rows(); ++n) memory_.offer(inputs.row(n), targets.row(n));
  memory_.set_seen(seen);
  ridge_ = ridge;
  history_ = std::move(history);
  if (!history_.empty() && history_.back().pruned < 1e18)
    pruned_ = std::max(history_.back().pruned, 0.0);
}

void Learner::remember(const TableView& input, const TableView& target) {
  if (memory_.seen() == 0) network_.extremes = target.replicate(2, 1);
  network_.extremes.row(0) = network_.extremes.row(0).cwiseMin(target.row(0));
  network_.extremes.row(1) = network_.extremes.row(1).cwiseMax(target.row(0));
  memory_.offer(input, target);
}

void Learner::learn_one(const TableView& input, const TableView& target) {
  runtime::checkpoint();
  if (memory_.seen() > 0) update_weights(input, target);
  remember(input, target);
  if (memory_.seen() >= next_review_) transaction([&] { review(); });
}

void Learner::update_weights(const TableView& input, const TableView& target) {
  Rules& rules = network_.rules;
  if (stale_) {
    transaction([&] {
      recall();
      refit();
    });
  }
  layer_.evaluate(rules, network_.input, input, false);
  error_ = errors_of(layer_, network_.output.standardised(target), options_.loss).transpose();
  row_.resize(rules.weights.rows() + error_.size());
  layer_.first_regressors(rules, row_);
  row_.tail(error_.size()) = layer_.outputs().transpose() + error_;

  thresholds_.update(error_.norm(), std::exp(layer_.coverage()[0]));
  const Reaction reaction = react(rules, layer_, error_);
  if (reaction.novelty > novelty_) {
    novelty_ = reaction.novelty;
    candidate_ = input;
  }
  row_ *= std::sqrt(reaction.weight);
  least_squares_.add(row_);
  least_squares_.solve(rules.weights);
}

void Learner::recall() {
  const bool squared = options_.loss == Loss::kSquared;
  Matrix logits;
  if (!squared) {  // These rest on the present weights, which rescaling voids.
    recalled_ = network_.standardise(memory_.inputs(), memory_.targets());
    logits.resizeLike(recalled_.targets);
    EbfLayer layer;
    layer.sweep(network_.rules, recalled_.inputs, [&](Index first, Index count) {
      const auto targets = recalled_.targets.middleRows(first, count);
      logits.middleRows(first, count) = layer.outputs() + errors_of(layer, targets, options_.loss);
    });
  }
  network_.rescale(Scaling::of(memory_.inputs()),
                   squared ? Scaling::of(memory_.targets()) : network_.output);
  recalled_ = network_.standardise(memory_.inputs(), memory_.targets());
  if (!squared) recalled_.targets = std::move(logits);
}

Index Learner::most_rules() const {
  // A rule needs two samples for each of its terms.
  const Index affordable = std::min(memory_.count() / 2, kMaxTerms) / network_.rules.terms();
  return std::clamp<Index>(affordable, 1, options_.max_rules);
}

void Learner::review() {
  Rules& rules = network_.rules;
  recall();
  if (rules.count() == 1) {
    rules.centres.setZero();
    rules.widths.setConstant(kBackgroundWidth);
  }
  std::optional<Vector> candidate;
  if (novelty_ > 0) candidate = network_.input.standardised(candidate_).transpose();
  const Index before = rules.count();
  restructure(rules, candidate, most_rules());
  // Reviews come less often while the number of rules holds.
  const Index pause = memory_.count() / (rules.count() == before ? 6 : 16);
  novelty_ = 0;
  next_review_ = memory_.seen() + std::max<Index>(pause, std::min<Index>(memory_.count(), 8));
  record();
}

void Learner::refit() { adopt(OrthogonalLeastSquares(network_.rules, recalled_, ridge_)); }

void Learner::adopt(OrthogonalLeastSquares fit) {
  least_squares_ = std::move(fit);
  trial_.reset();
  least_squares_.solve(network_.rules.weights);
  reductions_ = least_squares_.reductions();
  stale_ = false;
}

double Learner::residual_without(Index rule) {
  Rules others = network_.rules;
  others.remove(rule);
  trial_.emplace(rule, OrthogonalLeastSquares(others, recalled_, ridge_));
  return trial_->second.residual();
}

void Learner::prune(Index rule) {
  network_.rules.remove(rule);
  ++pruned_;
  if (trial_ && trial_->first == rule) return adopt(std::move(trial_->second));
  refit();
}

void Learner::record() {
  if (recorded_++ % record_every_ != 0) return;
  if (history_.size() >= kLongestHistory) {
    for (std::size_t i = 0; 2 * i < history_.size(); ++i) history_[i] = history_[2 * i];
    history_.resize(history_.size() / 2);
    record_every_ *= 2;
  }
  const double rules = network_.rules.count(), pruned = pruned_;
  history_.push_back({static_cast<double>(memory_.seen()), rules, rules + pruned, pruned,
                      thresholds_.error(), thresholds_.coverage()});
}

}  // namespace limbwise::fuzzy
