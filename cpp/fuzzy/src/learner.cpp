#include "limbwise/fuzzy/learner.hpp"

#include <cmath>
#include <numeric>

#include "limbwise/fuzzy/anchors.hpp"
#include "limbwise/fuzzy/growth.hpp"
#include "limbwise/fuzzy/redundancy.hpp"
#include "limbwise/fuzzy/refinement.hpp"
#include "limbwise/nn/random.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr Index kMaxTerms = 4096;  // of all rules together; a sample costs their square
constexpr Index kMostNovel = 4;    // samples that a review may found a rule on
constexpr std::size_t kLongestHistory = 4096;
/// Rows among which copies of one are sought, in a review and in a whole fit.
constexpr Index kQuickWindow = 512, kThoroughWindow = 2048;

/// The scaling of weighted samples, given their `values` under `plain`.
Scaling reweighted(const Scaling& plain, const Matrix& values, const Vector& weights) {
  const Vector shares = weights / weights.sum(), means = values.transpose() * shares;
  const Vector variances = (values.rowwise() - means.transpose()).cwiseAbs2().transpose() * shares;
  return {plain.means + plain.scales.cwiseProduct(means),
          plain.scales.cwiseProduct(variances.cwiseSqrt())};
}

std::vector<Index> scrambled(Index count) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Index i = 1; i < count; ++i) std::swap(order[i], order[nn::hash_index(i) % (i + 1)]);
  return order;
}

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
  network_.rules.add(Vector::Zero(inputs),
                     Vector::Constant(inputs, background_width(inputs, options.readable)));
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
  refining_ = false;
  for (Index n = 0; n < inputs.rows(); ++n) {
    learn_one(inputs.row(n), targets.row(n));
    follow_drift();
  }
}

void Learner::fit(const TableView& inputs, const TableView& targets, bool refined) {
  check(inputs, targets);
  refining_ = refined;
  const std::vector<Index> order = scrambled(inputs.rows());
  const Table x = inputs(order, Eigen::all), y = targets(order, Eigen::all);
  // Refinement does more for the later samples than further reviews would.
  const Index streamed = refined ? std::min(x.rows(), options_.memory) : x.rows();
  for (Index n = 0; n < streamed; ++n) learn_one(x.row(n), y.row(n));
  for (Index n = streamed; n < x.rows(); ++n) remember(x.row(n), y.row(n));
  if (refined) return refine_on(x, y);
  if (options_.loss == Loss::kCrossEntropy) return;
  transaction([&] {
    const Samples all = rescale_to(x, y, kThoroughWindow);
    adopt(OrthogonalLeastSquares(network_.rules, all, ridge_));
    make_readable(all);
  });
}

void Learner::refine() {
  require(memory_.count() > 0, "there are no samples");
  const std::vector<Index> order = scrambled(memory_.count());
  refine_on(memory_.inputs()(order, Eigen::all), memory_.targets()(order, Eigen::all));
}

void Learner::refine_on(const TableView& inputs, const TableView& targets) {
  transaction([&] {
    // Classes are refined from the present weights, which rescaling would void.
    const Network before = network_;
    Samples samples = rescale_to(inputs, targets, kThoroughWindow);
    if (options_.loss == Loss::kCrossEntropy) {
      network_ = before;
      samples.inputs = network_.input.standardised(inputs);
    }
    const Index most = most_rules(std::min<double>(samples.weights.sum(), memory_.count()));
    ridge_ = refine_rules(network_.rules, samples,
                          {options_.loss, ridge_, most, options_.readable, options_.tolerance});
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
      make_readable(recalled_);
    });
  }
  layer_.evaluate(rules, network_.input, input, false);
  error_ = errors_of(layer_, network_.output.standardised(target), options_.loss).transpose();
  row_.resize(rules.weights.rows() + error_.size());
  layer_.first_regressors(rules, row_);
  row_.tail(error_.size()) = layer_.outputs().transpose() + error_;

  thresholds_.update(error_.norm(), std::exp(layer_.coverage()[0]));
  const Reaction reaction = react(rules, layer_, error_);
  const auto place =
      std::ranges::find_if(novel_, [&](auto& own) { return own.first < reaction.novelty; });
  if (reaction.novelty > 0 && place - novel_.begin() < kMostNovel) {
    novel_.emplace(place, reaction.novelty, input);
    if (std::ssize(novel_) > kMostNovel) novel_.pop_back();
  }
  row_ *= std::sqrt(reaction.weight * independence_);
  least_squares_.add(row_);
  least_squares_.solve(rules.weights);
}

void Learner::follow_drift() {
  // Like reviews, these checks are further apart where the memory is large.
  const std::int64_t every = 1 + memory_.count() / 8192;
  if (!memory_.has_batches() || memory_.seen() / Memory::kBatch % every != 0) return;
  const std::vector<Index> rows = drift_.outdated(network_, memory_, recalled_.weights.mean());
  if (rows.empty()) return;
  memory_.forget(rows);
  transaction([&] { review(); });
}

/// Returns the samples in the new units, weighted. The rules' weights must be learnt again.
Samples Learner::rescale_to(const TableView& inputs, const TableView& targets, Index window) {
  Scaling output = options_.loss == Loss::kSquared ? Scaling::of(targets) : network_.output;
  const double noise = network_.errors(inputs, targets, output).squaredNorm() / inputs.rows();
  const Scaling input = Scaling::of(inputs);
  const Samples plain{input.standardised(inputs), output.standardised(targets)};
  Vector weights = independence(plain, noise, window);
  if (options_.loss == Loss::kSquared) output = reweighted(output, plain.targets, weights);
  network_.rescale(reweighted(input, plain.inputs, weights), std::move(output));
  Samples samples = network_.standardise(inputs, targets);
  samples.weights = std::move(weights);
  return samples;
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
  recalled_ = rescale_to(memory_.inputs(), memory_.targets(), kQuickWindow);
  const std::vector<Index> rows = memory_.oldest_first();
  const std::vector<Index> newest(rows.end() - std::min<Index>(rows.size(), 32), rows.end());
  independence_ = recalled_.weights(newest).mean();
  if (!squared) recalled_.targets = std::move(logits);
}

Index Learner::most_rules(double samples) const {
  // A rule needs two samples for each of its terms.
  const Index affordable =
      std::min<Index>(std::lround(samples) / 2, kMaxTerms) / network_.rules.terms();
  return std::clamp<Index>(affordable, 1, options_.max_rules);
}

void Learner::review() {
  Rules& rules = network_.rules;
  recall();
  if (rules.count() == 1) {
    rules.centres.setZero();
    rules.widths.setConstant(background_width(rules.inputs(), options_.readable));
  }
  Matrix novel(rules.inputs(), novel_.size());
  for (Index n = 0; n < novel.cols(); ++n)
    novel.col(n) = network_.input.standardised(novel_[n].second).transpose();
  const Index before = rules.count();
  restructure(rules, novel, most_rules(independent()));
  make_readable(recalled_);
  // Reviews come less often while the number of rules holds.
  const Index pause = memory_.count() / (rules.count() == before ? 6 : 16);
  novel_.clear();
  next_review_ = memory_.seen() + std::max<Index>(pause, std::min<Index>(memory_.count(), 8));
  record();
}

void Learner::make_readable(const Samples& samples) {
  if (!options_.readable || !has_readable_rules() || refining_) return;
  narrow_gaps(network_.rules, least_squares_, samples, options_.loss);
}

Vector Learner::reductions_of(const Rules& candidates) const {
  return least_squares_.reductions_of(candidates, network_.rules, recalled_, ridge_);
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
