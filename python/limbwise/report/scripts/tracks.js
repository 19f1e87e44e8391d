// A track is a box that spans a window of time: it shows the cursor, and moves it when pressed.

const TICK_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];

function ticksOf([from, to], width) {
  const room = Math.max(64, 9 * clockText(to, 1).length);
  const least = (to - from) / Math.max(width / room, 2);
  const step = TICK_STEPS.find((step) => step >= least) ?? 3600 * Math.ceil(least / 3600);
  const first = Math.ceil(from / step - 1e-9);
  return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, i) => {
    const time = (first + i) * step;
    return { time, text: clockText(time, step < 1 ? 1 : 0) };
  });
}

// `windowOf` gives the window that the track shows. Returns a function that places its cursor.
function startTrack(track, cursor, windowOf) {
  const needle = track.querySelector(".needle");
  const seek = (event) => {
    const [box, [from, to]] = [track.getBoundingClientRect(), windowOf()];
    const row = rowNearest(cursor.times, from + ((event.clientX - box.left) / box.width) * (to - from));
    const first = rowBefore(cursor.times, from) + (from > cursor.start);
    cursor.seek(cursor.times[clamp(row, first, rowBefore(cursor.times, to))]);
  };
  // A finger may be about to scroll the page, so it seeks only once it slides sideways or taps.
  track.onpointerdown = (event) => {
    if (event.button) return;
    track.setPointerCapture(event.pointerId);
    if (event.pointerType === "mouse") seek(event);
  };
  track.onpointermove = (event) => {
    const sideways = Math.abs(event.movementX) > Math.abs(event.movementY);
    if (track.hasPointerCapture(event.pointerId) && sideways) seek(event);
  };
  track.onclick = seek;
  return () => {
    const [from, to] = windowOf();
    const share = (cursor.time - from) / (to - from);
    needle.style.visibility = share < -1e-3 || share > 1.001 ? "hidden" : "";
    needle.style.transform = `translateX(${100 * clamp(share, 0, 1)}%)`;
  };
}
