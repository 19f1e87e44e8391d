// The one time that everything on the page shows, and the window of time that charts span.

const NARROWEST_WINDOW = 1; // seconds

class Cursor {
  #listeners = [];
  #frame = 0;
  #lastTick = null;

  constructor(times, opening) {
    this.times = times;
    this.start = times[0];
    this.end = times.at(-1);
    this.whole = [this.start, Math.max(this.end, this.start + 0.01)];
    this.window = this.whole;
    this.time = times[rowNearest(times, opening ?? this.start)];
    this.playing = false;
    this.speed = 1;
    this.seeks = 0;
    // While footage plays it keeps the time, so that nothing runs ahead of the picture.
    this.pacemaker = () => null;
  }

  // `listener` is called after changes, at most once for each frame of the screen.
  follow(listener) {
    this.#listeners.push(listener);
    this.#changed();
  }

  seek(time) {
    this.time = this.times[rowNearest(this.times, time)];
    this.seeks++;
    this.#changed();
  }

  step(rows) {
    const row = rowNearest(this.times, this.time) + rows;
    this.play(false);
    this.seek(this.times[clamp(row, 0, this.times.length - 1)]);
  }

  play(playing) {
    // The page opens on its most telling moment, but is first played from the start.
    if (playing && (this.time >= this.end || !this.seeks)) this.seek(this.start);
    if (this.playing && !playing) this.seek(this.time);
    this.playing = playing;
    this.#lastTick = null;
    this.#changed();
  }

  setSpeed(speed) {
    this.speed = speed;
    this.#changed();
  }

  get span() {
    return this.window[1] - this.window[0];
  }

  // Shows `span` seconds, of which `share` lie before the cursor.
  zoomTo(span, share = 0.5) {
    const [first, last] = this.whole;
    span = Math.max(span, NARROWEST_WINDOW);
    const from = clamp(this.time - share * span, first, last - span);
    this.window = span > 0.999 * (last - first) ? this.whole : [from, from + span];
    this.#changed();
  }

  #changed() {
    this.#frame ||= requestAnimationFrame((now) => this.#tick(now));
  }

  #tick(now) {
    this.#frame = 0;
    if (this.playing) {
      const passed = (now - (this.#lastTick ?? now)) / 1000;
      this.time = Math.min(this.pacemaker() ?? this.time + passed * this.speed, this.end);
      this.playing = this.time < this.end;
      this.#lastTick = now;
      this.#changed();
    }
    if (this.time < this.window[0] - 1e-6 || this.time > this.window[1] + 1e-6) {
      this.zoomTo(this.span, this.playing ? 0.02 : 0.5);
    }
    for (const listener of this.#listeners) listener(this.time);
  }
}
