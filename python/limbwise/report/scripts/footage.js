// The videos. Each one's skeleton follows the frame that is on the screen, not the cursor.

const MOST_ZOOM = 2.2; // beyond this the small copy is a blur
// Seconds by which a playing video is off the cursor when it changes its pace, and when it jumps.
const [ASTRAY, LOST] = [0.04, 0.5];

// The scale and top left corner at which a picture of `size` shows `bounds` in `box`.
function framing(box, size, [low, high]) {
  const fit = (extent) => Math.min(box[0] / extent[0], box[1] / extent[1]);
  const scale = Math.min(fit(plus(high, low, -1)), MOST_ZOOM * fit(size));
  const corner = midway(low, high).map((middle, axis) => {
    const spare = box[axis] - scale * size[axis];
    return spare > 0 ? spare / 2 : clamp(box[axis] / 2 - scale * middle, spare, 0);
  });
  return { scale, corner };
}

// The number of columns at which the smallest person in `box` is largest.
function columnsFor(box, views) {
  const heightAt = (columns) => {
    const [width, height] = [box[0] / columns, box[1] / Math.ceil(views.length / columns)];
    const extents = views.map(({ bounds: [low, high] }) => plus(high, low, -1));
    return Math.min(height, ...extents.map(([across, down]) => (width * down) / across || height));
  };
  return views.map((_, index) => index + 1).sort((a, b) => heightAt(b) - heightAt(a))[0];
}

function startFootage(element, views, names, cursor) {
  const grid = element.querySelector(".panes");
  const stored = all('script[type="application/octet-stream"]');
  const arrange = () => grid.style.setProperty("--columns", columnsFor([grid.clientWidth, grid.clientHeight], views));
  arrange();
  const switches = all("input", element);
  const panes = all(".pane", grid).map((pane, i) => startPane(pane, stored[i], views[i], names, switches, cursor));
  const redraw = () => panes.forEach((pane) => pane.redraw());
  element.onchange = redraw;
  addEventListener("resize", () => {
    // Chromium misplaces what is drawn on a canvas while it prints.
    if (matchMedia("print").matches) return;
    arrange();
    redraw();
  });
  cursor.pacemaker = () => panes.map((pane) => pane.playingAt()).find((time) => time !== null) ?? null;
}

function startPane(element, stored, footage, names, [close, skeleton], cursor) {
  const [video, canvas] = [element.querySelector("video"), element.querySelector("canvas")];
  const { times, size, drift = 0 } = footage;
  const origin = times[0]; // the cursor's time at which the video begins
  const onCursor = (own) => origin + (1 + drift) * own;
  video.src = URL.createObjectURL(new Blob([bytesOf(stored.textContent)], { type: "video/mp4" }));
  stored.remove();
  video.onerror = () => element.classList.add("unplayable");

  // The picture is copied under its skeleton, so that the two cannot come apart, even on paper.
  let shownFrame = null;
  function drawOver(frame = shownFrame) {
    if ((shownFrame = frame) === null) return;
    const [pen, box] = [penOf(canvas), [canvas.clientWidth, canvas.clientHeight]];
    const { scale, corner } = framing(box, size, close.checked ? footage.bounds : [[0, 0], size]);
    const picture = [...corner, scale * size[0], scale * size[1]];
    pen.drawImage(video, ...picture);
    if (!skeleton.checked) return;
    const first = frame * names.length;
    const points = names.map((_, joint) =>
      corner.map((edge, axis) => edge + scale * footage.joints[2 * (first + joint) + axis]),
    );
    pen.globalCompositeOperation = "source-atop";
    drawSkeleton(pen, partsOf({ points, status: footage.status.subarray(first) }, names));
    pen.globalCompositeOperation = "source-over";
  }
  function onFrame(_, { mediaTime }) {
    drawOver(rowNearest(times, onCursor(mediaTime)));
    video.requestVideoFrameCallback(onFrame);
  }
  video.requestVideoFrameCallback(onFrame);

  let [seeksDone, soughtFrame] = [-1, null];
  function keepUp() {
    element.classList.toggle("early", cursor.time < footage.start);
    element.classList.toggle("beyond", cursor.time > footage.end);
    if (!video.readyState || video.seeking || video.error) return;
    const playing = cursor.playing && origin <= cursor.time && cursor.time < times.at(-1);
    const frame = rowNearest(times, cursor.time);
    // The first video that plays keeps the time, and the others catch up with it.
    const lag = cursor.time - onCursor(video.currentTime);
    if (playing ? seeksDone !== cursor.seeks || Math.abs(lag) > LOST * cursor.speed : frame !== soughtFrame) {
      // A little into the frame, so that rounding cannot show the one before.
      const inset = Math.min(0.002, (times[frame + 1] - times[frame]) / 2 || 1);
      video.currentTime = (times[frame] - origin) / (1 + drift) + inset;
    }
    [seeksDone, soughtFrame] = [cursor.seeks, playing ? null : frame];
    const pace = cursor.speed * (playing && Math.abs(lag) > ASTRAY ? 1 + Math.sign(lag) / 4 : 1);
    if (video.playbackRate !== pace) video.playbackRate = pace;
    if (!playing) video.pause();
    else if (video.paused && !video.ended) video.play().catch(() => {}); // a pause came first
  }
  video.onloadedmetadata = keepUp;
  video.onseeked = () => {
    drawOver(rowBefore(times, onCursor(video.currentTime)));
    keepUp();
  };
  cursor.follow(keepUp);
  return {
    redraw: () => drawOver(),
    playingAt: () => (video.paused || video.error || seeksDone !== cursor.seeks ? null : onCursor(video.currentTime)),
  };
}
