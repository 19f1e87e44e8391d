// Timelines: rows of bars, laid out in the page as shares of the whole recording.

function startLanes(timeline, cursor) {
  const axis = timeline.querySelector(".axis");
  const track = timeline.querySelector(".track");
  const placeNeedle = startTrack(track, cursor, () => cursor.window);
  const lanes = all(".lane", timeline).map((lane) => ({
    bars: lane.querySelector(".bars"),
    readout: lane.querySelector("output"),
    barAt: finderOf(stretchesOf(all("[data-start]", lane))),
  }));

  let shown = null;
  function showWindow() {
    shown = cursor.window;
    const [first, last] = cursor.whole;
    for (const { bars } of lanes) {
      bars.style.width = `${(100 * (last - first)) / cursor.span}%`;
      bars.style.left = `${(100 * (first - shown[0])) / cursor.span}%`;
    }
    const labels = ticksOf(shown, Math.min(track.clientWidth, 640)).map(({ time, text }) => {
      const label = Object.assign(document.createElement("span"), { textContent: text });
      label.style.left = `${(100 * (time - shown[0])) / cursor.span}%`;
      return label;
    });
    axis.replaceChildren(...labels);
  }
  addEventListener("resize", showWindow);

  cursor.follow((time) => {
    if (shown !== cursor.window) showWindow();
    placeNeedle();
    for (const { readout, barAt } of lanes) setText(readout, barAt(time)?.element.title ?? "");
  });
}
