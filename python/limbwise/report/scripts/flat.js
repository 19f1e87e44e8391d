// The figure as a flat drawing, for paper and for browsers without WebGL. Its units are metres.

function svgElement(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

// Half a circle around each end, joined.
function outlineOf({ ends, radii }) {
  const along = Math.atan2(ends[1][1] - ends[0][1], ends[1][0] - ends[0][0]);
  const caps = ends.map(([x, y], end) => {
    const radius = radii[end];
    const edge = (angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
    const from = along + Math.PI * (0.5 + end);
    return `${edge(from)}A${radius} ${radius} 0 0 1 ${edge(from + Math.PI)}`;
  });
  return `M${caps.join("L")}Z`;
}

function drawFlat(element, parts, floorLines, view) {
  const [cos, sin] = [Math.cos(view.tilt), Math.sin(view.tilt)];
  const project = (point) => {
    const [x, y, z] = turned(point, -view.bearing);
    return [x, z * sin - y * cos, y * sin + z * cos];
  };
  const viewBox = [-view.width / 2, -view.height / 2, view.width, view.height].join(" ");
  const picture = svgElement("svg", { viewBox, "stroke-width": 0.008 });
  const lines = floorLines.map((line) => `M${line.map((end) => project(end).slice(0, 2)).join("L")}`);
  picture.append(svgElement("path", { d: lines.join(""), stroke: colourOf("floor") }));
  const nearness = ({ ends }) => ends[0][2] + ends[1][2];
  const projected = parts.map((part) => ({ ...part, ends: part.ends.map(project) }));
  for (const part of projected.sort((a, b) => nearness(a) - nearness(b))) {
    const stroke = part.colour === "trunk" ? "none" : colourOf("panel");
    picture.append(svgElement("path", { d: outlineOf(part), fill: colourOf(shadeOf(part)), stroke }));
  }
  element.replaceChildren(picture);
}
