#include "limbwise/face/model.hpp"

#include "faces/src/fit_kernel.hpp"
#include "limbwise/face/expression.hpp"
#include "limbwise/nn/weight_reader.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::face {
namespace {

constexpr int kVersion = 2;

std::vector<Point> read_points(nn::WeightReader& reader, int count) {
  const std::vector<float> values = reader.float16s(3 * count);
  std::vector<Point> points;
  for (int i = 0; i < count; ++i) points.emplace_back(&values[3 * i]);
  return points;
}

}  // namespace

FaceModel::FaceModel(std::string_view file) {
  nn::WeightReader reader(file, "limbwise-face", kVersion);
  const int count = reader.integer(1000, 20000);
  reader.integer(kModes, kModes);
  actions.resize(reader.integer(kActions, kActions));
  for (std::string& name : actions) name = reader.take(reader.integer(1, 64));
  spreads = reader.float16s(count);
  modes = reader.float16s(3 * count * kModes);
  action_costs = reader.float16s(actions.size());
  for (int left = reader.integer(1, 16); left > 0; --left) {
    Weights weights;
    std::ranges::copy(reader.float16s(kModes), weights.begin());
    std::vector<Point> points = read_points(reader, count);
    stock.emplace_back(weights, std::move(points), read_points(reader, count));
  }
  for (int voter = 0; voter < kViews + 2; ++voter) {
    voters.push_back(reader.dense(voter < kViews ? kAngularFeatures : kActionFeatures));
    require(voters.back().outputs() == kExpressions, "the face model has other expressions");
  }
  voter_weights = reader.float16s(2 * (kViews + 1));
  reader.expect_end();
}

std::vector<Point> FaceModel::shape(const Weights& weights, int count) const {
  std::vector<Point> face(mean().points.begin(), mean().points.begin() + count);
  LIMBWISE_DISPATCH(add_modes)(modes.data(), weights.data(), kModes, 3 * count, face[0].data());
  return face;
}

}  // namespace limbwise::face
