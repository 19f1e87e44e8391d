// Poses, and the parts of the body that are drawn between their joints. Points are [x, y, z].

// From, to, the radius at each in metres, and the colour. Two names stand for their midpoint.
const PARTS = [
  ["left_hip right_hip", "left_shoulder right_shoulder", 0.075, 0.085, "trunk"],
  ["left_hip", "right_hip", 0.062, 0.062, "trunk"],
  ["left_shoulder", "right_shoulder", 0.042, 0.042, "trunk"],
  ["left_shoulder right_shoulder", "head", 0.035, 0.03, "trunk"],
  ["head", "head", 0.092, 0.092, "trunk"],
  ...["left", "right"].flatMap((side) =>
    [
      ["shoulder", "elbow", 0.045, 0.034],
      ["elbow", "wrist", 0.035, 0.025],
      ["hip", "knee", 0.066, 0.046],
      ["knee", "ankle", 0.048, 0.03],
      ["ankle", "toe", 0.034, 0.024],
    ].map(([from, to, ...radii]) => [`${side}_${from}`, `${side}_${to}`, ...radii, side]),
  ),
];

const plus = (a, b, times = 1) => a.map((value, axis) => value + times * b[axis]);
const midway = (a, b, share = 0.5) => plus(a, plus(b, a, -1), share);
const isKnown = (point) => !point.some(Number.isNaN);

// Turned about the vertical, from +z towards +x.
function turned([x, y, z], angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x * cos + z * sin, y, z * cos - x * sin];
}

// A body from figure.py at a time. Its points are measured from `place`, on the floor below it.
function poseAt(body, names, time) {
  const row = rowBefore(body.times, time);
  const next = Math.min(row + 1, body.times.length - 1);
  const share = next > row ? clamp((time - body.times[row]) / (body.times[next] - body.times[row]), 0, 1) : 0;
  const nearest = share < 0.5 ? row : next;
  const mix = (values, stride, offset, size) => {
    const at = (row) => [...values.subarray(row * stride + offset, row * stride + offset + size)];
    const mixed = midway(at(row), at(next), share);
    return isKnown(mixed) ? mixed : at(nearest);
  };
  return {
    points: names.map((_, joint) => mix(body.joints, 3 * names.length, 3 * joint, 3)),
    status: names.map((_, joint) => body.status[nearest * names.length + joint]),
    place: mix(body.places, 2, 0, 2),
  };
}

function mirrored({ points, status }, twins) {
  return {
    points: twins.map((twin) => [-points[twin][0], points[twin][1], points[twin][2]]),
    status: twins.map((twin) => status[twin]),
  };
}

// The way that the hips face, or else the shoulders, as an angle for `turned`.
function headingOf({ points }, names) {
  const lines = ["hip", "shoulder"].map((joint) =>
    plus(points[names.indexOf(`left_${joint}`)], points[names.indexOf(`right_${joint}`)], -1),
  );
  const [x, , z] = lines.find(isKnown) ?? [1, 0, 0];
  return Math.atan2(-z, x);
}

const shadeOf = ({ colour, inferred }) => (inferred ? `${colour}-pale` : colour);

// The parts whose joints are known. Points may also be pixels, [x, y].
function partsOf({ points, status }, names) {
  return PARTS.map(([from, to, fromRadius, toRadius, colour]) => {
    const ends = [from, to].map((end) => end.split(" ").map((name) => names.indexOf(name)));
    return {
      ends: ends.map((joints) => midway(points[joints[0]], points[joints.at(-1)])),
      radii: [fromRadius, toRadius],
      colour,
      inferred: ends.flat().some((joint) => status[joint] !== SEEN),
    };
  }).filter((part) => part.ends.every(isKnown));
}
