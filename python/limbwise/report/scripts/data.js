// Reading what packing.py wrote, and small helpers for all scripts.

const SEEN = 2;
const SLACK = 1e-3; // seconds, since the ends of stretches are rounded

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function unpacked({ packed, type, step }) {
  const Kind = { u1: Uint8Array, i2: Int16Array, f8: Float64Array }[type];
  const stored = new Kind(bytesOf(packed).buffer);
  if (!step) return stored;
  const values = new Float32Array(stored.length);
  for (let i = 0; i < stored.length; i++) values[i] = stored[i] === -32768 ? NaN : stored[i] * step;
  return values;
}

function readData() {
  const text = document.getElementById("data").textContent;
  return JSON.parse(text, (_, value) => (value?.packed === undefined ? value : unpacked(value)));
}

// The last index whose value is at most `time`; 0 if there is none.
function rowBefore(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

function rowNearest(times, time) {
  const row = rowBefore(times, time);
  return times[row + 1] - time < time - times[row] ? row + 1 : row;
}

// Given stretches in order of their starts, a function from a time to the one that holds it.
function finderOf(stretches) {
  const starts = stretches.map((stretch) => stretch.start);
  return (time) => {
    const found = stretches[rowBefore(starts, time + SLACK)];
    return found && found.start <= time + SLACK && time - SLACK <= found.end ? found : null;
  };
}

// Elements with data-start and data-end, as stretches.
function stretchesOf(elements) {
  return elements
    .map((element) => ({ element, start: +element.dataset.start, end: +element.dataset.end }))
    .sort((a, b) => a.start - b.start);
}

function clockText(time, decimals) {
  const seconds = +Math.abs(time).toFixed(decimals);
  const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const minutes = Math.floor(seconds / 60);
  if (time >= 1e8) { // seconds since 1970 show as the time of day
    return `${Math.floor(minutes / 60) % 24}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
  }
  return `${time < 0 && seconds ? "-" : ""}${minutes}:${rest}`;
}

// Writing the same text again would cost a layout.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const colours = {};
function colourOf(name) {
  return (colours[name] ??= getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());
}
