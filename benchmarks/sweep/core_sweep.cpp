// The core's jobs with no Python inside them, on inputs that the sweep has written as doubles.
// Each hands its call to pytest-benchmark, and returns a summary of the answer.
#include <pybind11/pybind11.h>

#include <cstring>
#include <numeric>
#include <optional>

#include "limbwise/body/angles.hpp"
#include "limbwise/face/analysis.hpp"
#include "limbwise/formats/bvh.hpp"
#include "limbwise/fuzzy/drfnn.hpp"
#include "limbwise/gesture/spotter.hpp"
#include "limbwise/lift/live.hpp"
#include "limbwise/lift/views.hpp"
#include "limbwise/posture/scores.hpp"
#include "limbwise/regions/image.hpp"
#include "limbwise/search/library.hpp"
#include "limbwise/storage/models.hpp"
#include "peaks.hpp"
#include "stepping_figure.hpp"

namespace {

using namespace limbwise;
using storage::read_file;

pybind11::handle benchmark;
std::string inputs, models;

/// An input's doubles, as records of one or more.
template <class Record = double>
std::vector<Record> read(const char* name) {
  const std::string bytes = read_file(inputs + name);
  std::vector<Record> records(bytes.size() / sizeof(Record));
  std::memcpy(static_cast<void*>(records.data()), bytes.data(), bytes.size());
  return records;
}

template <class Number>
std::vector<Number> read_as(const char* name) {
  const auto values = read(name);
  return {values.begin(), values.end()};
}

double mean(const auto& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

/// Times `call`, and returns what `summarise` makes of its answer.
double timed(auto call, auto summarise) {
  std::optional<decltype(call())> answer;
  benchmark(pybind11::cpp_function([&] { answer.emplace(call()); }));
  return summarise(*answer);
}

double timed(auto call) { return timed(call, std::identity{}); }

double mean_height(const lift::Result& result) {
  double heights = 0;
  for (const body::Pose& pose : result.poses) heights += pose.row(1).mean();
  return heights / result.poses.size();
}

double lift_clip() {
  const lift::Network network(read_file(models + "lifter.bin"));
  const auto times = read("times"), xy = read("xy");
  lift::Options options = figure::camera();
  options.lens.reset();
  return timed([&] { return lift::lift(network, figure::all_joints(), {times, xy, {}}, options); },
               mean_height);
}

double lift_views() {
  const lift::Network network(read_file(models + "lifter.bin"));
  const auto times = read("times"), xy = read("xy"), side = read("side");
  lift::Options options = figure::camera();
  options.lens.reset();
  const lift::KeypointMap map = figure::all_joints();
  const std::vector<lift::Recording> views{{"front", {{map, {times, xy, {}}, options}}},
                                           {"side", {{map, {times, side, {}}, options}}}};
  return timed([&] { return lift::lift_views(network, views); }, mean_height);
}

double lift_live() {
  const lift::Network network(read_file(models + "lifter.bin"));
  const auto times = read("times");
  const auto pixels = read<figure::Pixels>("xy");
  return timed([&] {
    lift::LiveLifter lifter(network, figure::all_joints(), figure::camera());
    double height = 0;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (const auto found = lifter.push(times[i], pixels[i].data(), nullptr)) {
        height = found->pose.row(1).mean();
      }
    }
    return height;
  });
}

double dense() {
  constexpr int kInputs = 512, kOutputs = 448;
  const auto values = read_as<float>("inputs");
  const nn::Dense layer(read_as<float>("weights"), std::vector<float>(kOutputs));
  const int rows = values.size() / kInputs;
  std::vector<float> outputs(rows * kOutputs);
  return timed(
      [&] { return layer.apply({values.data(), kInputs}, rows, {outputs.data(), kOutputs}), 0; },
      [&](int) { return mean(outputs); });
}

double angles() {
  const auto poses = read<body::Pose>("poses");
  return timed([&] {
    body::Goniometer goniometer;
    double knees = 0;
    for (const body::Pose& pose : poses) knees += goniometer.measure(body::links_of(pose))[4];
    return knees / poses.size();
  });
}

double postures() {
  const auto model = storage::fuzzy_network(storage::Archive(read_file(models + "postures.npz")));
  const auto times = read("times");
  const auto poses = read<body::Pose>("poses");
  return timed([&] { return posture::scores(model, times, poses).col(1).mean(); });
}

double form() {
  const auto model = storage::form_model(storage::Archive(read_file(inputs + "form.npz")));
  const auto poses = read<body::Pose>("poses");
  return timed([&] { return model.score(poses).score; });
}

double bvh() {
  std::vector<int> joints(body::kJoints);
  std::iota(joints.begin(), joints.end(), 0);
  return timed([&] {
    const std::string text = read_file(inputs + "take.bvh");
    const formats::Bvh file(text);
    std::vector<double> points(file.frames() * joints.size() * 3);
    file.locate(joints, points.data());
    return file.frames();
  });
}

double search_library() {
  const auto times = read("times");
  const auto poses = read<body::Pose>("poses"), query = read<body::Pose>("query");
  search::Library library;
  for (std::size_t first = 0; first < poses.size(); first += times.size()) {
    library.add(times, {&poses[first], times.size()});
  }
  return timed([&] { return library.search({{times.data(), query.size()}, query})[0].distance; });
}

double learn_fuzzy() {
  const auto x = read("inputs"), y = read("targets");
  const Eigen::Map<const fuzzy::Table> samples(x.data(), y.size(), 4), goals(y.data(), y.size(), 1);
  return timed(
      [&] {
        fuzzy::Drfnn learner(4, 1, {.max_rules = 10});
        learner.learn(samples, goals);
        return learner.network();
      },
      [&](const fuzzy::Network& network) {
        return network.predict(samples).array().square().mean();
      });
}

double spot() {
  const auto model = gesture::Model::from_bytes(read_file(inputs + "model"));
  const auto times = read("times"), poses = read("poses");
  return timed([&] {
    gesture::Spotter spotter(model);
    const std::size_t events = spotter.push({times, poses, body::kJoints, 3}).size();
    return events + spotter.finish().size();
  });
}

double divide_image() {
  const auto values = read_as<float>("pixels");
  const int side = std::lround(std::sqrt(values.size() / 3));
  return timed([&] { return regions::segment_image({side, side, 3, values, {}}); },
               [](const regions::Partition& found) { return std::ranges::max(found.labels) + 1; });
}

face::Mesh read_mesh() {
  std::vector<face::Triangle> triangles;
  for (const auto [a, b, c] : read<std::array<double, 3>>("triangles")) {
    triangles.push_back({int(a), int(b), int(c)});
  }
  return face::make_mesh(read<face::Vertex>("vertices"), triangles);
}

double curvature() {
  const face::Mesh mesh = read_mesh();
  return timed([&] { return face::curvature(mesh).mean; },
               [](const auto& means) { return mean(means); });
}

double analyze_face() {
  const face::FaceModel model(read_file(models + "face.bin"));
  const face::Mesh mesh = read_mesh();
  return timed([&] { return face::analyze(model, mesh).noise.sum(); });
}

double float_peak() { return timed(sweep::widest_multiply_adds); }

/// The C library's search reads with the widest vectors, and the block is far beyond any cache.
double memory_peak() {
  const std::vector<char> block(512 << 20, 1);
  return timed([&] {
    sweep::sink = std::memchr(block.data(), sweep::sink > 1e30f, block.size()) != nullptr;
    return block.size();
  });
}

}  // namespace

PYBIND11_MODULE(core_sweep, module) {
  const std::pair<const char*, double (*)()> jobs[]{{"lift", lift_clip},
                                                    {"lift_views", lift_views},
                                                    {"live", lift_live},
                                                    {"dense", dense},
                                                    {"angles", angles},
                                                    {"postures", postures},
                                                    {"form", form},
                                                    {"bvh", bvh},
                                                    {"search", search_library},
                                                    {"fuzzy", learn_fuzzy},
                                                    {"spot", spot},
                                                    {"regions", divide_image},
                                                    {"curvature", curvature},
                                                    {"face", analyze_face},
                                                    {"float_peak", float_peak},
                                                    {"memory_peak", memory_peak}};
  for (const auto& job : jobs) {
    module.def(job.first, [job](pybind11::handle fixture, const char* folder, const char* data) {
      benchmark = fixture, inputs = folder, models = data;
      return job.second();
    });
  }
}
