// A chart's curves as Plotly traces, with no more points than its width can show.

// Rows to draw: in each bucket the lowest, the highest, and one of any gap or inferred stretch.
function rowsToDraw({ values, status }, first, last, buckets) {
  const size = Math.ceil((last - first + 1) / buckets);
  const rows = new Set([first, last]);
  for (let from = first; from <= last; from += size) {
    let [low, high, gap, unsure] = [-1, -1, -1, -1];
    for (let row = from; row < from + size && row <= last; row++) {
      if (Number.isNaN(values[row])) {
        gap = row;
        continue;
      }
      if (low < 0 || values[row] < values[low]) low = row;
      if (high < 0 || values[row] > values[high]) high = row;
      if (status[row] !== SEEN) unsure = row;
    }
    for (const row of [low, high, gap, unsure]) if (row >= 0) rows.add(row);
  }
  return [...rows].sort((a, b) => a - b);
}

// Runs of the rows that pass `test`, which also gets the row's place among them.
function runsOf(rows, test) {
  const runs = [[]];
  rows.forEach((row, place) => {
    if (test(row, place)) runs.at(-1).push(row);
    else if (runs.at(-1).length) runs.push([]);
  });
  return runs.filter((run) => run.length);
}

// One trace of several outlines, each a list of [x, y].
function traceOf(outlines, style) {
  const points = outlines.flatMap((outline) => [...outline, [null, null]]);
  const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return { type: "scatter", mode: "lines", x, y, ...style };
}

const filled = (colour, opacity) => ({ mode: "none", fill: "toself", fillcolor: colour, opacity });

function tracesOf(chart, times, [from, to], width) {
  const [first, last] = [rowBefore(times, from), Math.min(rowBefore(times, to) + 1, times.length - 1)];
  const [low, high] = chart.range;
  const tints = chart.shaded
    .filter(([start, end]) => end > from && start < to && (end - start) * width > 4 * (to - from))
    .map(([start, end]) => [[start, low], [start, high], [end, high], [end, low]]);
  const [under, over] = [[traceOf(tints, filled(colourOf("trunk"), 0.06))], []];

  for (const curve of chart.curves) {
    const { values, margins, status } = curve;
    const [color, rows] = [colourOf(curve.colour), rowsToDraw(curve, first, last, width / 2)];
    const known = (row) => !Number.isNaN(values[row]);
    const inferred = (row) => row !== undefined && known(row) && status[row] !== SEEN;
    const edge = (run, side) =>
      run.map((row) => [times[row], values[row] + (side && side * (margins[row] || 0))]);
    if (margins) {
      const bands = runsOf(rows, known).map((run) => [...edge(run, 1), ...edge(run, -1).reverse()]);
      under.push(traceOf(bands, filled(color, 0.14)));
    }
    // Dots reach to the seen rows on either side, so that the curve has no breaks.
    const dotted = runsOf(rows, (row, i) => known(row) && [row, rows[i - 1], rows[i + 1]].some(inferred));
    const solid = runsOf(rows, (row) => known(row) && !inferred(row));
    // Before is broad and pale, so that it differs from after in more than its hue.
    const weight = (last - first > 2 * width ? 1 : 1.8) * (curve.colour === "before" ? 2.5 : 1);
    for (const [runs, dash] of [[dotted, "2px,3px"], [solid, "solid"]]) {
      const line = { color, dash, width: weight };
      if (runs.length) over.push(traceOf(runs.map((run) => edge(run, 0)), { line }));
    }
  }
  return [...under, ...over];
}
