// Forward kinematics with one frame in each lane.
#include "formats/src/kinematics_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::formats::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

struct Frame {
  Doubles axes[3][3];  // By column.
  Doubles place[3];
};
static_assert(sizeof(Frame) <= sizeof(NodeScratch));

/// 1 / n!
constexpr double term(int n) {
  double factorial = 1;
  LIMBWISE_UNROLL
  for (int i = 2; i <= n; ++i) factorial *= i;
  return 1 / factorial;
}

/// Taylor's series on the nearest quarter turn, good to 1e-13.
inline void sine_and_cosine(Doubles degrees, Doubles& sine, Doubles& cosine) {
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
  const Doubles shifted = degrees * (1 / 90.0) + kRounder;
  const Longs quarters = reinterpret_cast<Longs>(shifted);
  const Doubles x = (degrees - 90 * (shifted - kRounder)) * 0.017453292519943295, square = x * x;
  Doubles s = Doubles{} + term(13), c = Doubles{} + term(14);
  LIMBWISE_UNROLL
  for (int n = 12; n >= 0; n -= 2) {
    if (n > 0) s = term(n - 1) - s * square;
    c = term(n) - c * square;
  }
  s *= x;
  const Longs odd = (quarters & 1) != 0;
  const Doubles along = odd ? c : s, across = odd ? -s : c;
  const Longs back = (quarters & 2) != 0;
  sine = back ? -along : along;
  cosine = back ? -across : across;
}

inline void turn(Frame& frame, int axis, Doubles degrees) {
  Doubles sine, cosine;
  sine_and_cosine(degrees, sine, cosine);
  Doubles *a = frame.axes[axis == 2 ? 0 : axis + 1], *b = frame.axes[axis == 0 ? 2 : axis - 1];
  for (int i = 0; i < 3; ++i) {
    const Doubles turned = cosine * a[i] + sine * b[i];
    b[i] = cosine * b[i] - sine * a[i];
    a[i] = turned;
  }
}

template <class Column>
void follow(const PosedNode& node, const Frame& parent, Frame& frame, const Column& column) {
  const auto along = [&](int i, const auto& v) {
    return parent.axes[0][i] * v[0] + parent.axes[1][i] * v[1] + parent.axes[2][i] * v[2];
  };
  Doubles shift[3];
  for (int axis = 0; axis < 3; ++axis) {
    shift[axis] = node.offset[axis] + (node.moves[axis] < 0 ? Doubles{} : column(node.moves[axis]));
  }
  for (int i = 0; i < 3; ++i) {
    frame.place[i] = parent.place[i] + along(i, shift);
    for (int axis = 0; axis < 3; ++axis) {
      frame.axes[axis][i] = node.has_rest ? along(i, node.rest[axis]) : parent.axes[axis][i];
    }
  }
  for (int k = 0; k < node.turns; ++k) turn(frame, node.turn_axes[k], column(node.turn_columns[k]));
}

}  // namespace

void pose_frames(const Posing& posing) {
  Frame* const frames = reinterpret_cast<Frame*>(posing.scratch);
  Frame world = {}, nowhere = {};
  for (Doubles& value : nowhere.place) value += __builtin_nan("");
  for (int axis = 0; axis < 3; ++axis) world.axes[axis][axis] += 1;
  for (std::size_t first = 0; first < posing.frames; first += kDoubleLanes) {
    const int lanes = minimum<std::size_t>(kDoubleLanes, posing.frames - first);
    const double* rows[kDoubleLanes];
    for (int lane = 0; lane < kDoubleLanes; ++lane) {
      rows[lane] = posing.values + (first + minimum(lane, lanes - 1)) * posing.columns;
    }
    const auto column = [&](int index) {
      Doubles values = {};
      for (int lane = 0; lane < kDoubleLanes; ++lane) values[lane] = rows[lane][index];
      return values;
    };
    for (int k = 0; k < posing.node_count; ++k) {
      const PosedNode& node = posing.nodes[k];
      follow(node, node.parent < 0 ? world : frames[node.parent], frames[k], column);
    }
    for (int j = 0; j < posing.chosen_count; ++j) {
      const Frame& frame = posing.chosen[j] < 0 ? nowhere : frames[posing.chosen[j]];
      for (int lane = 0; lane < lanes; ++lane) {
        double* out = posing.points + ((first + lane) * posing.chosen_count + j) * 3;
        for (int i = 0; i < 3; ++i) out[i] = frame.place[i][lane];
      }
    }
    for (int j = 0; j < posing.oriented_count; ++j) {
      const Frame& frame = posing.oriented[j] < 0 ? nowhere : frames[posing.oriented[j]];
      for (int lane = 0; lane < lanes; ++lane) {
        double* out = posing.axes + (j * posing.all_frames + first + lane) * 9;
        LIMBWISE_UNROLL
        for (int i = 0; i < 9; ++i) out[i] = frame.axes[i / 3][i % 3][lane];
      }
    }
  }
}

}  // namespace limbwise::formats::LIMBWISE_LEVEL
