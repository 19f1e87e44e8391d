// Learning a sample at a time (paper A, §3.1.7). What the DRFNN and the SOFNN share.
#pragma once

#include <optional>
#include <vector>

#include "limbwise/fuzzy/drift.hpp"
#include "limbwise/fuzzy/ebf_layer.hpp"
#include "limbwise/fuzzy/error_reduction.hpp"
#include "limbwise/fuzzy/memory.hpp"
#include "limbwise/fuzzy/network.hpp"
#include "limbwise/fuzzy/thresholds.hpp"
#include "limbwise/runtime/options.hpp"

namespace limbwise::fuzzy {

struct LearnerOptions {
  Index max_rules = 20;
  /// Samples kept for judging changes of structure.
  Index memory = 4000;
  Loss loss = Loss::kSquared;
  /// Whether rules conclude what the network answers where they fire most; see anchors.hpp.
  bool readable = true;
  /// Refinement ends once three steps lower its cost by less than this share.
  double tolerance = 0.003;

  static void fields(auto& self, auto visit) {
    visit("max_rules", self.max_rules, Range{1, kMaxRules});
    visit("memory", self.memory, Range{16, 1e6});
  }
};

/// The state after a review. Counts are totals so far; the error is in standard deviations.
struct Milestone {
  double samples, rules, grown, pruned, error, coverage;
};

/// Every sample updates the weights. Now and then a review grows and prunes rules, judged on the
/// memory. Reviews are as far apart as the memory is large, so a sample's cost does not grow.
class Learner {
 public:
  Learner(Index inputs, Index outputs, const LearnerOptions& options);
  virtual ~Learner() = default;

  /// Takes the rows in order. How a stream is cut into calls does not change the result.
  /// What later rows contradict is forgotten.
  /// If it is interrupted, the rows so far stay learnt.
  void learn(const TableView& inputs, const TableView& targets);
  /// Learns the rows in a scrambled order and then, if asked, refines on all of them.
  void fit(const TableView& inputs, const TableView& targets, bool refined);
  /// Refines centres and widths on the memory.
  void refine();
  /// Goes on from a network, given the memory and history that its learner had.
  void resume(Network network, const TableView& inputs, const TableView& targets,
              const Ridge& ridge, std::int64_t seen, std::vector<Milestone> history);

  const Network& network() const { return network_; }
  const Memory& memory() const { return memory_; }
  const Ridge& ridge() const { return ridge_; }
  /// At most a few thousand entries: a long history is thinned.
  const std::vector<Milestone>& history() const { return history_; }

 protected:
  struct Reaction {
    /// The most novel samples between two reviews are offered for a new rule; 0 is never.
    double novelty;
    /// The sample's weight in least squares.
    double weight;
  };
  /// `layer` holds the sample, and `error` is its target less its output. May adjust premises.
  virtual Reaction react(Rules& rules, const EbfLayer& layer, const Vector& error) = 0;
  /// Grows and prunes, calling `refit` after any change. The columns of `novel` are the samples
  /// offered, the most novel first.
  virtual void restructure(Rules& rules, const Matrix& novel, Index most) = 0;
  /// Before refinement too.
  virtual bool has_readable_rules() const { return false; }

  void refit();
  void prune(Index rule);
  const OrthogonalLeastSquares::Reductions& reductions() const { return reductions_; }
  Vector reductions_of(const Rules& candidates) const;
  /// How many independent samples the memory is worth.
  double independent() const { return recalled_.weights.sum(); }
  double residual() const { return least_squares_.residual(); }
  double residual_without(Index rule);
  const Thresholds& thresholds() const { return thresholds_; }

 private:
  /// If the change throws, as when it is interrupted, the network stays as it was.
  template <class Change>
  void transaction(Change change);
  void check(const TableView& inputs, const TableView& targets) const;
  void remember(const TableView& input, const TableView& target);
  void learn_one(const TableView& input, const TableView& target);
  void update_weights(const TableView& input, const TableView& target);
  void follow_drift();
  Samples rescale_to(const TableView& inputs, const TableView& targets, Index window);
  void recall();
  Index most_rules(double samples) const;
  void review();
  void make_readable(const Samples& samples);
  void adopt(OrthogonalLeastSquares fit);
  void record();
  void refine_on(const TableView& inputs, const TableView& targets);

  LearnerOptions options_;
  Network network_;
  Memory memory_;
  DriftDetector drift_;
  Ridge ridge_;
  Thresholds thresholds_;
  OrthogonalLeastSquares least_squares_;
  OrthogonalLeastSquares::Reductions reductions_;
  std::vector<Milestone> history_;
  std::int64_t next_review_ = 1, pruned_ = 0, recorded_ = 0, record_every_ = 1;
  bool stale_ = true;      // the least-squares factor does not belong to the rules
  bool refining_ = false;  // `fit` will refine, which makes the rules readable
  std::vector<std::pair<double, Table>> novel_;  // the most novel first
  Samples recalled_;
  double independence_ = 1;  // the newest ones' weight, which new samples get until a review
  /// The fit that `residual_without` made, in case that rule is then pruned.
  std::optional<std::pair<Index, OrthogonalLeastSquares>> trial_;

  // One sample's working space.
  EbfLayer layer_;
  Vector error_, row_;
};

}  // namespace limbwise::fuzzy
