// The figure as a lit solid, drawn by Plotly with WebGL.

const SIDES = 10;
// Rings along a part: the end that each belongs to, and its latitude on that end's ball.
const RINGS = [[0, -90], [0, -60], [0, -30], [0, 0], [1, 0], [1, 30], [1, 60], [1, 90]];
const SHADES = ["left", "right", "trunk", "other", "before", "after"].flatMap((name) => [name, `${name}-pale`]);
const STAGE_REACH = 2; // metres from the middle to each side of Plotly's box

function hasWebGL() {
  return Boolean(document.createElement("canvas").getContext("webgl"));
}

const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
const unit = (a) => (Math.hypot(...a) > 1e-6 ? a.map((value) => value / Math.hypot(...a)) : [0, 1, 0]);
// Plotly's z is up.
const plotlyAxes = ([x, y, z]) => ({ x, y: -z, z: y });

function addPart(mesh, part) {
  const { ends, radii } = part;
  const along = unit(plus(ends[1], ends[0], -1));
  const across = unit(cross(along, Math.abs(along[0]) < 0.7 ? [1, 0, 0] : [0, 0, 1]));
  const third = cross(along, across);
  const shade = SHADES.indexOf(shadeOf(part));
  const isBall = Math.hypot(...plus(ends[1], ends[0], -1)) < 1e-6;
  RINGS.filter((_, ring) => !isBall || ring !== RINGS.length / 2).forEach(([end, latitude], ring) => {
    const [up, out] = [Math.sin, Math.cos].map((f) => radii[end] * f((latitude * Math.PI) / 180));
    const first = mesh.x.length;
    for (let side = 0; side < SIDES; side++) {
      const [cos, sin] = [Math.cos, Math.sin].map((f) => out * f((2 * Math.PI * side) / SIDES));
      const at = (axis) => ends[end][axis] + up * along[axis] + cos * across[axis] + sin * third[axis];
      mesh.x.push(at(0));
      mesh.y.push(-at(2));
      mesh.z.push(at(1));
      mesh.intensity.push(shade);
      if (!ring) continue;
      const [here, next] = [first + side, first + ((side + 1) % SIDES)];
      mesh.i.push(here - SIDES, next - SIDES);
      mesh.j.push(next - SIDES, next);
      mesh.k.push(here, here);
    }
  });
}

function drawSolid(element, parts, floorLines, view) {
  const mesh = { x: [], y: [], z: [], i: [], j: [], k: [], intensity: [] };
  for (const part of parts) addPart(mesh, part);
  const body = {
    type: "mesh3d",
    ...mesh,
    cmin: 0,
    cmax: SHADES.length - 1,
    colorscale: SHADES.map((name, i) => [i / (SHADES.length - 1), colourOf(name)]),
    showscale: false,
    lighting: { ambient: 0.62, diffuse: 0.6, specular: 0.12, roughness: 0.6, fresnel: 0.05 },
    lightposition: { x: 600, y: 1500, z: 0 },
  };
  const corners = floorLines.flatMap((line) => [...line.map(plotlyAxes), { x: null, y: null, z: null }]);
  const [x, y, z] = ["x", "y", "z"].map((name) => corners.map((corner) => corner[name]));
  const floor = { type: "scatter3d", mode: "lines", x, y, z, line: { color: colourOf("floor"), width: 2 } };

  const [width, height] = [element.clientWidth, element.clientHeight];
  // Without perspective, angles look as they are, and two figures are seen from the same side.
  // Plotly then shows two units from top to bottom.
  const box = (4 * STAGE_REACH) / Math.max(view.height, (view.width * height) / width);
  const eye = turned([0, Math.sin(view.tilt), Math.cos(view.tilt)], view.bearing);
  const axis = () => ({ visible: false, range: [-STAGE_REACH, STAGE_REACH] });
  const scene = {
    xaxis: axis(),
    yaxis: axis(),
    zaxis: axis(),
    aspectmode: "manual",
    aspectratio: { x: box, y: box, z: box },
    dragmode: false,
    hovermode: false,
    camera: { eye: plotlyAxes(eye.map((value) => 4 * value)), projection: { type: "orthographic" } },
  };
  const layout = { width, height, scene, margin: { l: 0, r: 0, t: 0, b: 0 }, showlegend: false, paper_bgcolor: colourOf("panel") };
  const options = { displayModeBar: false, scrollZoom: false, plotGlPixelRatio: clamp(devicePixelRatio, 1.5, 2) };
  Plotly.react(element, [floor, body], layout, options);
}
