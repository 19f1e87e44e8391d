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

measures::Catalogue catalogue(const Archive& archive, std::string_view stated) {
  using namespace measures;
  archive.expect("catalogue", 1);
  const auto names = archive.texts("names"), angles = archive.texts("angles");
  const auto one_way = archive.numbers("one_way", 1).values;
  const auto owners = archive.numbers("owners", 1).values, held = archive.numbers("held", 1).values;
  const Numbers means = archive.numbers("means", 2), variances = archive.numbers("variances", 2);
  const Numbers factors = archive.numbers("factors", 3);
  const std::size_t count = owners.size();
  require(angles.size() == names.size() && one_way.size() == names.size() && held.size() == count &&
              means.shape == std::vector<std::size_t>{count, kTraits} &&
              variances.shape == means.shape &&
              factors.shape == std::vector<std::size_t>{count, kFactors, kTraits},
          "the catalogue's parts do not fit together");
  std::vector<Exercise> exercises;
  for (std::size_t i = 0; i < names.size(); ++i)
    exercises.push_back({names[i], angles[i], one_way[i] != 0});
  std::vector<Prototype> prototypes;
  for (std::size_t i = 0; i < count; ++i) {
    require(std::abs(owners[i]) <= names.size() - kGait, "a prototype belongs to no exercise");
    const auto row = [&](const Numbers& table) -> Traits {
      return Eigen::ArrayXd::Map(&table.values[i * kTraits], kTraits).cast<float>();
    };
    const auto own =
        Eigen::MatrixXd::Map(&factors.values[i * kFactors * kTraits], kTraits, kFactors);
    prototypes.push_back(
        {int(owners[i]), held[i] != 0, row(means), row(variances), own.cast<float>()});
  }
  const int place = stated.empty() ? kUnnamed : std::ranges::find(names, stated) - names.begin();
  return {std::move(exercises), std::move(prototypes), place};
}

}  // namespace limbwise::storage
