// The compact face model. docs/reference/models.md describes its file.
//
// The head's frame is in millimetres of the mean face, from its nose tip: x towards the person's
// left, y up, z ahead.
#pragma once

#include <string>
#include <string_view>

#include "limbwise/face/stock_face.hpp"
#include "limbwise/nn/dense.hpp"

namespace limbwise::face {

inline constexpr int kNoseTip = 30;
inline constexpr int kViews = 3;

class FaceModel {
 public:
  explicit FaceModel(std::string_view file);

  /// The first is the mean face; the others have expressions too strong to be reached from it.
  std::vector<StockFace> stock;
  /// How far faces lie from the nearest of those at each point, in millimetres.
  std::vector<float> spreads;
  /// (point, axis, mode).
  std::vector<float> modes;
  std::vector<std::string> actions;
  /// What a unit of each action adds to a fit's cost: the rarer, the more.
  std::vector<float> action_costs;
  /// From features to the expressions' scores: one for each view, one for the actions, and one
  /// that takes its place for their change from a neutral scan.
  std::vector<nn::Dense> voters;
  /// How much the views and the actions count; then the same with a neutral scan.
  std::vector<float> voter_weights;

  const StockFace& mean() const { return stock.front(); }
  int size() const { return static_cast<int>(spreads.size()); }

  /// The first `count` points of a face.
  std::vector<Point> shape(const Weights& weights, int count) const;
};

}  // namespace limbwise::face
