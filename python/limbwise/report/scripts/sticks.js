// The skeleton over footage, on a plain canvas.

// Clears a canvas and sizes it for the screen. Its units are then CSS pixels.
function penOf(canvas) {
  const sharpness = Math.max(devicePixelRatio, 2);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * sharpness));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.setTransform(sharpness, 0, 0, sharpness, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.lineCap = "round";
  return pen;
}

function stroke(pen, [from, to], colour, width, dashes) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.moveTo(from[0], from[1]);
  pen.lineTo(to[0] + 0.01, to[1]); // a line of no length would not be drawn
  pen.stroke();
}

function drawSkeleton(pen, parts) {
  const heights = parts.flatMap(({ ends }) => ends.map((end) => end[1]));
  const width = clamp((Math.max(...heights) - Math.min(...heights)) / 80, 1.6, 3);
  for (const { ends, colour, inferred } of parts) {
    const dashes = inferred ? [0.1, 2.4 * width] : [];
    stroke(pen, ends, "#0008", width + 1.5, dashes);
    stroke(pen, ends, colourOf(`${colour}-on-footage`), width, dashes);
  }
}
