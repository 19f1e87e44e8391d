// The play button, the slider, zooming and the keyboard.

const PRESSED_BY_SPACE = "button, select, summary, [type=checkbox]";

function startControls(cursor) {
  const [play, slider, speed, now] = ["play", "slider", "speed", "now"].map((id) =>
    document.getElementById(id),
  );
  const zooms = {
    in: () => cursor.zoomTo(cursor.span / 3),
    out: () => cursor.zoomTo(cursor.span * 3),
    whole: () => cursor.zoomTo(Infinity),
  };
  const zoomButtons = all("[data-zoom]");
  Object.assign(slider, { min: cursor.start, max: cursor.end });
  play.onclick = () => cursor.play(!cursor.playing);
  document.getElementById("back").onclick = () => cursor.step(-1);
  document.getElementById("forward").onclick = () => cursor.step(1);
  slider.oninput = () => cursor.seek(+slider.value);
  speed.onchange = () => cursor.setSpeed(+speed.value);
  for (const button of zoomButtons) button.onclick = zooms[button.dataset.zoom];

  const skip = (event, way) => (event.shiftKey ? cursor.seek(cursor.time + way) : cursor.step(way));
  const keys = {
    " ": play.onclick,
    ArrowLeft: (event) => skip(event, -1),
    ArrowRight: (event) => skip(event, 1),
    "+": zooms.in,
    "=": zooms.in,
    "-": zooms.out,
  };
  document.addEventListener("keydown", (event) => {
    const ownUse = event.target.closest(event.key === " " ? PRESSED_BY_SPACE : "select");
    if (!keys[event.key] || ownUse || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key](event);
  });

  cursor.follow((time) => {
    slider.value = time;
    slider.ariaValueText = clockText(time, 1);
    setText(now, clockText(time, 2));
    play.ariaLabel = cursor.playing ? "Pause" : "Play";
    play.classList.toggle("playing", cursor.playing);
    for (const button of zoomButtons) {
      button.disabled = button.dataset.zoom !== "in" && cursor.window === cursor.whole;
    }
  });
}
