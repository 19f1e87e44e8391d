// A model as bytes: little-endian 32-bit integers and floats, each list after its length.
#include <bit>
#include <cstring>

#include "gestures/src/sliding_kernel.hpp"
#include "limbwise/gesture/model.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::gesture {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(int) == 4);
constexpr std::string_view kSignature = "LWG";  // The version's digit follows.
constexpr int kMaxMembers = 64;

void expect(bool holds) { require(holds, "the model is damaged: its parts do not fit together"); }

template <class Stream, class SomeModel>
void fields(Stream& stream, SomeModel& model) {
  auto& rig = model.rig;
  stream(rig.clip_joints, rig.axes, rig.removes_size, rig.removes_heading, model.trims_time,
         rig.sources, rig.parents, rig.twins, rig.anchors, rig.steadiness, rig.lengths, rig.rest,
         model.standardiser.means, model.standardiser.scales, model.members, model.templates,
         model.dense_weight, model.similarity_weight, model.inverse_temperature,
         model.least_familiarity, model.spotters, model.shortest, model.typical, model.longest);
  if (model.version == 1) return;
  auto& exemplars = model.exemplars;
  stream(model.origin_joint, model.kernels, model.kernel_weight, model.likeness_weight,
         model.shortfall_tolerance, exemplars.values, exemplars.labels, exemplars.mirrors,
         exemplars.tolerances);
}

struct Writer {
  std::string bytes;

  void operator()(const auto&... values) { (put(values), ...); }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  void put(Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void put(const std::ranges::range auto& list) {
    put(static_cast<int>(list.size()));
    for (const auto& entry : list) put(entry);
  }
  void put(const nn::Stage& stage) { (*this)(stage.width, stage.channels, stage.pool); }
  void put(const Member& member) {
    const nn::ConvNetShape& shape = member.network.shape();
    (*this)(member.view.first, member.view.end, shape.steps, shape.inputs, shape.outputs,
            shape.stages, member.network.parameters());
  }
  void put(const Linear& layer) { (*this)(layer.weights, layer.bias); }
  void put(const KernelClassifier& member) {
    (*this)(member.columns, member.channels, member.sources, member.weights, member.bias,
            member.scores);
  }
};

struct Reader {
  std::string_view rest;

  void operator()(auto&... values) { (get(values), ...); }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  void get(Number& number) {
    require(rest.size() >= sizeof number, "the model is cut off");
    std::memcpy(&number, rest.data(), sizeof number);
    rest.remove_prefix(sizeof number);
    require(std::isfinite(number), "the model holds a value that is not finite");
  }
  template <class Entry>
  void get(std::vector<Entry>& list) {
    int count;
    get(count);
    expect(count >= 0);
    // Growing as entries arrive, a false length cannot claim more memory than the file has.
    for (int i = 0; i < count; ++i) get(list.emplace_back());
  }
  void get(nn::Stage& stage) { (*this)(stage.width, stage.channels, stage.pool); }
  void get(Member& member) {
    nn::ConvNetShape shape;
    std::vector<float> parameters;
    (*this)(member.view.first, member.view.end, shape.steps, shape.inputs, shape.outputs,
            shape.stages, parameters);
    expect(parameters.size() == nn::ConvNet::size_of(shape));
    member.network = nn::ConvNet(shape);
    std::ranges::copy(parameters, member.network.parameters().begin());
  }
  void get(Linear& layer) {
    std::vector<float> weights, bias;
    (*this)(weights, bias);
    expect(!bias.empty() && !weights.empty() && weights.size() % bias.size() == 0);
    layer = Linear(std::move(weights), std::move(bias));
  }
  void get(KernelClassifier& member) {
    (*this)(member.columns, member.channels, member.sources, member.weights, member.bias,
            member.scores);
  }
};

bool below(const std::vector<int>& indices, int end) {
  return std::ranges::all_of(indices, [&](int index) { return index >= 0 && index < end; });
}

void check_rig(const Rig& rig) {
  const std::size_t joints = rig.sources.size();
  expect((rig.axes == 2 || rig.axes == 3) && rig.clip_joints <= kMaxJoints);
  expect(joints >= 1 && rig.joints() <= rig.clip_joints && below(rig.sources, rig.clip_joints));
  expect(rig.parents.size() == joints && rig.twins.size() == joints &&
         rig.steadiness.size() == joints && rig.lengths.size() == joints &&
         rig.rest.size() == joints * rig.axes && rig.anchors.size() <= joints);
  expect(below(rig.twins, rig.joints()) && below(rig.anchors, rig.joints()));
  for (int j = 0; j < rig.joints(); ++j) {
    expect(rig.parents[j] >= 0 && rig.parents[j] < std::max(j, 1) && rig.steadiness[j] > 0);
  }
}

void check_member(const Member& member, const Rig& rig, int outputs) {
  const auto& [view, network] = member;
  expect(view.first >= 0 && view.first < view.end && view.end <= kFeatureKinds);
  const nn::ConvNetShape& shape = network.shape();
  expect(shape.steps == kSteps && shape.inputs == view.columns(rig) && shape.outputs == outputs);
}

void check_kernels(const KernelClassifier& member, int columns, int classes) {
  using Shape = KernelClassifier;
  const auto maps = [](const Linear& layer, std::ptrdiff_t inputs, int outputs) {
    return layer.dense.inputs() == inputs && layer.dense.outputs() == outputs;
  };
  expect(below(member.columns, columns) &&
         maps(member.channels, std::ssize(member.columns), Shape::kChannels) &&
         maps(member.scores, Shape::kFeatures, classes));
  expect(member.sources.size() == Sliding::kGroups * Sliding::kChannelsInGroup &&
         below(member.sources, Shape::kChannels) &&
         member.weights.size() == Shape::kKernels * Sliding::kTaps &&
         member.bias.size() == Shape::kKernels);
}

void check_exemplars(const Exemplars& exemplars, const Rig& rig, int classes) {
  const std::size_t size = kTrajectorySteps * rig.joints() * rig.axes;
  expect(!exemplars.empty() && below(exemplars.labels, classes) &&
         exemplars.values.size() == size * exemplars.labels.size());
  expect(std::ssize(exemplars.mirrors) == classes && below(exemplars.mirrors, 2) &&
         std::ssize(exemplars.tolerances) == classes && std::ranges::min(exemplars.tolerances) > 0);
  const auto jumps = [](int label, int next) { return next != label && next != label + 1; };
  expect(exemplars.labels.front() == 0 && exemplars.labels.back() == classes - 1 &&
         std::ranges::adjacent_find(exemplars.labels, jumps) == exemplars.labels.end());
}

void check_model(const Model& model) {
  check_rig(model.rig);
  const std::size_t columns = View{}.columns(model.rig);
  expect(model.standardiser.means.size() == columns && model.standardiser.scales.size() == columns);
  const std::size_t members = model.members.size() + model.kernels.size();
  expect(members > 0 && members <= kMaxMembers);
  expect(model.classes() >= 2 && model.classes() <= kMaxClasses && model.inverse_temperature > 0 &&
         model.shortfall_tolerance > 0);
  std::size_t features = 0;
  for (const Member& member : model.members) {
    check_member(member, model.rig, model.classes());
    features += member.network.layers().back().convolution.inputs;
  }
  expect(model.templates.size() == features * model.classes() && model.spotters.size() <= 1);
  for (const Member& spotter : model.spotters)
    check_member(spotter, model.rig, model.classes() + 1);
  for (const KernelClassifier& member : model.kernels)
    check_kernels(member, static_cast<int>(columns), model.classes());
  if (model.version > 1) check_exemplars(model.exemplars, model.rig, model.classes());
  if (model.spots()) {
    expect(model.shortest > 0 && model.shortest <= model.typical &&
           model.typical <= model.longest && model.longest <= 1000 * model.shortest);
  }
}

}  // namespace

std::string Model::bytes() const {
  Writer writer{std::string(kSignature) + std::to_string(version)};
  fields(writer, *this);
  return std::move(writer.bytes);
}

Model Model::from_bytes(std::string_view bytes) {
  Model model;
  model.version = bytes.size() > kSignature.size() ? bytes[kSignature.size()] - '0' : 0;
  require(bytes.starts_with(kSignature) && model.version >= 1 && model.version <= kModelVersion,
          "not a Limbwise gesture model of this version");
  Reader reader{bytes.substr(kSignature.size() + 1)};
  fields(reader, model);
  require(reader.rest.empty(), "the model goes on after its end");
  check_model(model);
  if (model.version > 1) model.exemplars.index(model.rig);
  return model;
}

}  // namespace limbwise::gesture
