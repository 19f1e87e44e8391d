// The 3D figure, its companion and the floor. The view follows the person, and turns when dragged.

const EYE_LEVEL = 1.0; // metres above the floor
const HIGHEST_HIPS = 1.05; // above this, as on stairs, the view rises too
const APART = 0.58; // metres from the middle to each of two figures
const [FLOOR_RADIUS, TILE] = [1.35, 0.5];

// The lines of a tiled floor within a circle around the middle, which lies over `place`.
function floorLinesOf(place, level) {
  return [0, 1].flatMap((axis) => {
    const lines = [];
    const first = Math.ceil((place[axis] - FLOOR_RADIUS) / TILE) * TILE - place[axis];
    for (let offset = first; offset < FLOOR_RADIUS && lines.length < 9; offset += TILE) {
      const reach = Math.sqrt(Math.max(FLOOR_RADIUS ** 2 - offset ** 2, 0));
      lines.push([-reach, reach].map((end) => (axis ? [end, level, offset] : [offset, level, end])));
    }
    return lines;
  });
}

const inColour = (parts, colour) => parts.map((part) => ({ ...part, colour: colour ?? part.colour }));

function startFigure(element, scene, cursor) {
  const [names, stage] = [scene.joints, element.querySelector(".scene")];
  const [ownLabel, otherLabel] = all(".who span", element);
  const [ownColour, otherColour] = scene.colours;
  [ownLabel.className, otherLabel.className] = [ownColour ?? "", otherColour];
  const draw = hasWebGL() ? drawSolid : drawFlat;
  const companionAt = finderOf(scene.companions);
  const heading = () => headingOf(poseAt(scene.person, names, cursor.time), names);
  const apart = scene.companions.length ? APART : 0;
  // Of the four oblique views, the one most like the camera's.
  const likeness = (bearing) => Math.cos(bearing - (scene.camera_bearing ?? heading() + 1));
  const obliques = [0.8, -0.8, 2.3, -2.3].map((angle) => heading() + angle);
  const [bearing] = obliques.sort((a, b) => likeness(b) - likeness(a));
  const view = { bearing, tilt: 0.24, width: 1.65 + 2 * apart, height: 2.5 };

  // Parts of a pose, `aside` metres to the viewer's right, and the height of its floor.
  function placed(pose, aside, turn = 0) {
    const hips = pose.points[names.indexOf("left_hip")][1] || 0;
    const level = clamp(hips, 0, HIGHEST_HIPS) - hips - EYE_LEVEL;
    const shift = turned([aside, level, 0], view.bearing);
    const points = pose.points.map((point) => plus(turned(point, turn), shift));
    return { parts: partsOf({ ...pose, points }, names), shift, level };
  }

  function companionParts({ body, start, end, playing: [from, to], mirrored: mirror }, person) {
    const share = clamp((cursor.time - start) / (end - start) || 0, 0, 1);
    let pose = poseAt(scene.bodies[body], names, from + share * (to - from));
    if (mirror) pose = mirrored(pose, scene.twins);
    const { parts } = placed(pose, apart, headingOf(person, names) - headingOf(pose, names));
    return inColour(parts, otherColour);
  }

  let [drawnAs, drawn, pending] = ["", [[], []], 0];
  function show() {
    const wanted = String([cursor.time, view.bearing, view.tilt, stage.clientWidth, stage.clientHeight]);
    if (wanted === drawnAs || !stage.clientWidth) return;
    drawnAs = wanted;
    const [person, companion] = [poseAt(scene.person, names, cursor.time), companionAt(cursor.time)];
    const { parts: own, shift, level } = placed(person, -apart);
    const parts = inColour(own, ownColour);
    setText(ownLabel, parts.length ? scene.label : "Not in view");
    setText(otherLabel, companion?.label ?? scene.alone);
    otherLabel.classList.toggle("absent", !companion);
    if (companion) parts.push(...companionParts(companion, person));
    const place = [person.place[0] - shift[0], person.place[1] - shift[2]];
    drawn = [parts, floorLinesOf(place, Math.max(level, -1.9))];
    draw(stage, ...drawn, view);
  }
  function look(bearing = view.bearing, tilt = view.tilt) {
    Object.assign(view, { bearing, tilt: clamp(tilt, -0.1, 1.5) });
    cancelAnimationFrame(pending);
    pending = requestAnimationFrame(show);
  }

  stage.onpointerdown = (event) => stage.setPointerCapture(event.pointerId);
  stage.onpointermove = (event) => {
    if (!stage.hasPointerCapture(event.pointerId)) return;
    look(view.bearing - event.movementX / 90, view.tilt + event.movementY / 120);
  };
  const views = {
    front: () => look(heading(), 0.08),
    side: () => look(heading() + Math.PI / 2, 0.08),
    above: () => look(heading(), 1.45),
    camera: () => look(scene.camera_bearing, 0.15),
  };
  for (const button of all("[data-view]", element)) {
    button.onclick = views[button.dataset.view];
    button.hidden = button.dataset.view === "camera" && scene.camera_bearing === null;
  }
  otherLabel.hidden = !apart;
  addEventListener("resize", () => look());
  // A WebGL canvas is blank on paper.
  addEventListener("beforeprint", () => drawFlat(element.querySelector(".still"), ...drawn, view));
  cursor.follow(show);
}
