// The video. Its skeleton follows the frame that is on the screen, not the cursor.

function startFootage(element, footage, names, cursor) {
  const [video, canvas] = [element.querySelector("video"), element.querySelector("canvas")];
  const [stored, toggle] = [document.getElementById("video"), element.querySelector("input")];
  const { times, size } = footage;
  video.src = URL.createObjectURL(new Blob([bytesOf(stored.textContent)], { type: "video/mp4" }));
  stored.remove();
  video.onerror = () => element.classList.add("unplayable");

  let shownFrame = null;
  function drawOver(frame = shownFrame) {
    shownFrame = frame;
    const [pen, box] = [penOf(canvas), [canvas.clientWidth, canvas.clientHeight]];
    if (frame === null || !toggle.checked) return;
    const scale = Math.min(box[0] / size[0], box[1] / size[1]);
    const corner = box.map((side, axis) => (side - scale * size[axis]) / 2);
    const first = frame * names.length;
    const points = names.map((_, joint) =>
      corner.map((edge, axis) => edge + scale * footage.joints[2 * (first + joint) + axis]),
    );
    pen.save();
    pen.beginPath();
    pen.rect(...corner, scale * size[0], scale * size[1]);
    pen.clip();
    drawSkeleton(pen, partsOf({ points, status: footage.status.subarray(first) }, names));
    pen.restore();
  }
  function onFrame(_, { mediaTime }) {
    drawOver(rowNearest(times, mediaTime));
    video.requestVideoFrameCallback(onFrame);
  }
  video.requestVideoFrameCallback(onFrame);
  toggle.onchange = () => drawOver();
  addEventListener("resize", () => drawOver());

  let [seeksDone, soughtFrame] = [-1, null];
  function keepUp() {
    const beyond = cursor.time > footage.end;
    element.classList.toggle("beyond", beyond);
    if (!video.readyState || video.seeking || video.error) return;
    const playing = cursor.playing && cursor.time < times.at(-1);
    const frame = rowNearest(times, cursor.time);
    if (playing ? seeksDone !== cursor.seeks : frame !== soughtFrame) {
      // A little into the frame, so that rounding cannot show the one before.
      video.currentTime = times[frame] + Math.min(0.002, (times[frame + 1] - times[frame]) / 2 || 1);
    }
    [seeksDone, soughtFrame] = [cursor.seeks, playing ? null : frame];
    if (video.playbackRate !== cursor.speed) video.playbackRate = cursor.speed;
    if (!playing) video.pause();
    else if (video.paused && !video.ended) video.play().catch(() => {}); // a pause came first
  }
  video.onloadedmetadata = keepUp;
  video.onseeked = () => {
    drawOver(rowBefore(times, video.currentTime));
    keepUp();
  };
  cursor.pacemaker = () =>
    video.paused || video.error || seeksDone !== cursor.seeks ? null : video.currentTime;
  cursor.follow(keepUp);
}
