// The video. Its skeleton follows the frame that is on the screen, not the cursor.

const MOST_ZOOM = 2.2; // beyond this the small copy is a blur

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

function startFootage(element, footage, names, cursor) {
  const [video, canvas] = [element.querySelector("video"), element.querySelector("canvas")];
  const [close, skeleton] = all("input", element);
  const stored = document.getElementById("video");
  const { times, size } = footage;
  const origin = times[0]; // the cursor's time at which the video begins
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
    drawOver(rowNearest(times, origin + mediaTime));
    video.requestVideoFrameCallback(onFrame);
  }
  video.requestVideoFrameCallback(onFrame);
  element.onchange = () => drawOver();
  // Chromium misplaces what is drawn on a canvas while it prints.
  addEventListener("resize", () => matchMedia("print").matches || drawOver());

  let [seeksDone, soughtFrame] = [-1, null];
  function keepUp() {
    const beyond = cursor.time > footage.end;
    element.classList.toggle("beyond", beyond);
    if (!video.readyState || video.seeking || video.error) return;
    const playing = cursor.playing && cursor.time < times.at(-1);
    const frame = rowNearest(times, cursor.time);
    if (playing ? seeksDone !== cursor.seeks : frame !== soughtFrame) {
      // A little into the frame, so that rounding cannot show the one before.
      const inset = Math.min(0.002, (times[frame + 1] - times[frame]) / 2 || 1);
      video.currentTime = times[frame] - origin + inset;
    }
    [seeksDone, soughtFrame] = [cursor.seeks, playing ? null : frame];
    if (video.playbackRate !== cursor.speed) video.playbackRate = cursor.speed;
    if (!playing) video.pause();
    else if (video.paused && !video.ended) video.play().catch(() => {}); // a pause came first
  }
  video.onloadedmetadata = keepUp;
  video.onseeked = () => {
    drawOver(rowBefore(times, origin + video.currentTime));
    keepUp();
  };
  cursor.pacemaker = () =>
    video.paused || video.error || seeksDone !== cursor.seeks ? null : origin + video.currentTime;
  cursor.follow(keepUp);
}
