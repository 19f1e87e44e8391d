#include "limbwise/storage/models.hpp"

#include "limbwise/body/timeline.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::storage {
namespace {

fuzzy::Network network_in(const Archive& archive) {
  const auto vector = [&](const char* name) -> fuzzy::Vector {
    const std::vector<double> values = archive.numbers(name, 1).values;
    return fuzzy::Vector::Map(values.data(), values.size());
  };
  const auto matrix = [&](const char* name) -> fuzzy::Matrix {
    const auto [shape, values] = archive.numbers(name, 2);
    require(!values.empty(), "a part of the network is empty");
    return fuzzy::Table::Map(values.data(), shape[0], shape[1]);
  };
  const bool classes = archive.numbers("classes", 0).values[0] != 0;
  fuzzy::Network network{
      {vector("input_means"), vector("input_scales")},
      {vector("output_means"), vector("output_scales")},
      {matrix("centres").transpose(), matrix("widths").transpose(), matrix("weights")},
      classes ? fuzzy::Loss::kCrossEntropy : fuzzy::Loss::kSquared,
      matrix("extremes")};
  network.check();
  return network;
}

}  // namespace

Motion motion(const Archive& archive) {
  archive.expect("motion", 1);
  const std::vector<std::string> names = archive.texts("names");
  const auto [shape, positions] = archive.numbers("positions", 3);
  Motion found{archive.numbers("times", 1).values, {}};
  body::check_times(found.times);
  require(shape == std::vector<std::size_t>{found.times.size(), names.size(), 3},
          "the positions do not fit the names and times");
  require(std::ranges::none_of(positions, [](double value) { return std::isinf(value); }),
          "a position is infinite");
  require(std::ranges::find_first_of(names, body::kJointNames) != names.end(),
          "the motion has none of the body's joints");

  found.poses.assign(found.times.size(), body::Pose::Constant(NAN));
  for (int joint = 0; joint < body::kJoints; ++joint) {
    const std::size_t column = std::ranges::find(names, body::kJointNames[joint]) - names.begin();
    for (std::size_t t = 0; column < names.size() && t < found.poses.size(); ++t) {
      found.poses[t].col(joint) = Eigen::Vector3d::Map(&positions[3 * (t * names.size() + column)]);
    }
  }
  return found;
}

fuzzy::Network fuzzy_network(const Archive& archive) {
  archive.expect("fuzzy", 1);
  return network_in(archive);
}

posture::FormModel form_model(const Archive& archive) {
  archive.expect("form", 1);
  posture::FormModel model{network_in(archive), archive.texts("angles"),
                           archive.numbers("tolerances", 1).values,
                           archive.numbers("ranges", 1).values};
  model.check();
  return model;
}

}  // namespace limbwise::storage
