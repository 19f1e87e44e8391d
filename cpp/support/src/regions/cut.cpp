// Push-relabel (Goldberg and Tarjan, 1988). Evidence against a region flows along the bonds until
// evidence in favour cancels it. The regions that can still reach evidence in favour are chosen.
#include "limbwise/regions/cut.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::regions {
namespace {

std::int64_t fixed_point(double amount) {
  require(std::abs(amount) <= 1e9, "log-odds and bonds must be finite, and at most 1e9");
  return std::llround(amount * 1024);
}

class Flow {
 public:
  Flow(std::span<const double> log_odds, std::span<const Bond> bonds)
      : count_(static_cast<Label>(log_odds.size())), starts_(count_ + 1), arcs_(2 * bonds.size()) {
    for (double odds : log_odds) excess_.push_back(-fixed_point(odds));
    for (const auto& [a, b, strength] : bonds) {
      require(std::min(a, b) >= 0 && std::max(a, b) < count_ && strength >= 0,
              "a bond joins two existing regions with a strength of at least 0");
      ++starts_[a + 1], ++starts_[b + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<std::size_t> next = starts_;
    for (const auto& [a, b, strength] : bonds) {
      const std::size_t forth = next[a]++, back = next[b]++;
      arcs_[forth] = {b, back, fixed_point(strength)};
      arcs_[back] = {a, forth, arcs_[forth].capacity};
    }
  }

  std::vector<std::uint8_t> solve() {
    for (std::vector<Label> active; !(active = global_relabel()).empty();) {
      runtime::checkpoint();
      // Distances go stale as arcs fill up, so they are measured again after as much work.
      for (std::size_t i = 0; i < active.size() && i < std::size_t(count_); ++i) {
        discharge(active[i], active);
      }
    }
    std::vector<std::uint8_t> chosen(count_);
    for (Label i = 0; i < count_; ++i) chosen[i] = distances_[i] < count_;
    return chosen;
  }

 private:
  struct Arc {
    Label to;
    std::size_t back;
    std::int64_t capacity;
  };

  std::span<Arc> arcs_of(Label region) {
    return std::span(arcs_).subspan(starts_[region], starts_[region + 1] - starts_[region]);
  }

  /// Steps to the nearest deficit. Returns the regions whose excess can reach one, farthest first.
  std::vector<Label> global_relabel() {
    distances_.assign(count_, count_);
    std::vector<Label> reached;
    for (Label i = 0; i < count_; ++i) {
      if (excess_[i] < 0) distances_[i] = 0, reached.push_back(i);
    }
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const Arc& arc : arcs_of(reached[i])) {
        if (distances_[arc.to] < count_ || arcs_[arc.back].capacity == 0) continue;
        distances_[arc.to] = distances_[reached[i]] + 1;
        reached.push_back(arc.to);
      }
    }
    std::erase_if(reached, [&](Label region) { return excess_[region] <= 0; });
    std::ranges::reverse(reached);
    return reached;
  }

  void discharge(Label region, std::vector<Label>& active) {
    Label nearest = count_;
    for (Arc& arc : arcs_of(region)) {
      if (arc.capacity == 0) continue;
      if (distances_[arc.to] >= distances_[region]) {
        nearest = std::min(nearest, distances_[arc.to]);
        continue;
      }
      const std::int64_t amount = std::min(excess_[region], arc.capacity);
      arc.capacity -= amount, arcs_[arc.back].capacity += amount;
      excess_[region] -= amount, excess_[arc.to] += amount;
      if (excess_[arc.to] > 0 && excess_[arc.to] <= amount) active.push_back(arc.to);
      if (excess_[region] == 0) return;
    }
    distances_[region] = std::min(nearest + 1, count_);
    if (distances_[region] < count_) active.push_back(region);
  }

  Label count_;
  std::vector<std::size_t> starts_;
  std::vector<Arc> arcs_;
  std::vector<std::int64_t> excess_;
  std::vector<Label> distances_;
};

}  // namespace

std::vector<std::uint8_t> most_probable(std::span<const double> log_odds,
                                        std::span<const Bond> bonds) {
  return Flow(log_odds, bonds).solve();
}

}  // namespace limbwise::regions
