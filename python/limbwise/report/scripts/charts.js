// Angle charts. Plotly draws them still; the cursor lies on top, so moving it redraws nothing.

const CHART_MARGIN = { l: 38, r: 14, t: 4, b: 22 };
// On paper the page's width is not known beforehand, so charts are drawn at these and scaled.
const PRINTED_SIZES = { wide: [700, 125], narrow: [340, 108] };

class Chart {
  #drawnAs = "";

  constructor(element, chart, cursor) {
    Object.assign(this, { element, chart, cursor, window: cursor.window, inView: false });
    this.plot = element.querySelector(".plot");
    this.track = element.querySelector(".track");
    this.placeNeedle = startTrack(this.track, cursor, () => this.window);
    this.readouts = chart.curves.map((curve) => {
      const readout = Object.assign(document.createElement("output"), { className: curve.colour });
      readout.ariaLive = "off";
      return element.querySelector(".readouts").appendChild(readout);
    });
  }

  showCursor() {
    const row = rowNearest(this.cursor.times, this.cursor.time);
    const whole = (value) => String(Math.round(value)).replace("-", "−");
    this.chart.curves.forEach(({ label, values, margins, status }, i) => {
      const margin = margins?.[row] ? ` ±${whole(Math.max(margins[row], 1))}` : "";
      const value = `${whole(values[row])}°${margin}${status[row] === SEEN ? "" : " inferred"}`;
      setText(this.readouts[i], `${label} ${Number.isNaN(values[row]) ? "not seen" : value}`);
    });
    this.placeNeedle();
  }

  // Returns whether there was anything to do.
  draw([width, height] = [this.plot.clientWidth, this.plot.clientHeight]) {
    const wanted = String([width, height, this.cursor.window]);
    if (wanted === this.#drawnAs || !width) return false;
    [this.#drawnAs, this.window] = [wanted, this.cursor.window];
    const inner = width - CHART_MARGIN.l - CHART_MARGIN.r;
    const traces = tracesOf(this.chart, this.cursor.times, this.window, inner);
    Plotly.react(this.plot, traces, this.#layout(width, height, inner), { staticPlot: true });
    for (const svg of all(".main-svg", this.plot)) svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.track.style.left = `${(100 * CHART_MARGIN.l) / width}%`;
    this.track.style.right = `${(100 * CHART_MARGIN.r) / width}%`;
    this.showCursor();
    return true;
  }

  #layout(width, height, inner) {
    const ticks = ticksOf(this.window, inner);
    const axis = { gridcolor: colourOf("rule"), automargin: false };
    return {
      width,
      height,
      margin: CHART_MARGIN,
      showlegend: false,
      font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: colourOf("quiet") },
      xaxis: {
        ...axis,
        range: [...this.window],
        tickvals: ticks.map((tick) => tick.time),
        ticktext: ticks.map((tick) => tick.text),
        tickangle: 0,
        zeroline: false,
      },
      yaxis: { ...axis, range: [...this.chart.range], nticks: 6, ticksuffix: "°", zerolinecolor: "#b4bcc7" },
    };
  }
}

function startCharts(data, cursor) {
  const charts = all("[data-chart]").map((figure) => new Chart(figure, data[figure.dataset.chart], cursor));
  let [pending, printing, shown] = [0, false, null];

  // One at a time, those in view first, so that the page answers in between.
  function drawNext() {
    const queue = [...charts].sort((a, b) => b.inView - a.inView);
    pending = !printing && queue.some((chart) => chart.draw()) ? setTimeout(drawNext) : 0;
  }
  const redraw = () => (pending ||= setTimeout(drawNext));

  for (const chart of charts) {
    const notice = (entries) => {
      chart.inView = entries.at(-1).isIntersecting;
      chart.showCursor();
    };
    new IntersectionObserver(notice).observe(chart.element);
  }
  cursor.follow(() => {
    if (shown !== cursor.window) redraw();
    shown = cursor.window;
    for (const chart of charts) chart.showCursor();
  });
  addEventListener("resize", redraw);
  addEventListener("beforeprint", () => {
    printing = true;
    for (const chart of charts) {
      chart.draw(PRINTED_SIZES[chart.element.classList.contains("wide") ? "wide" : "narrow"]);
    }
  });
  addEventListener("afterprint", () => {
    printing = false;
    redraw();
  });
}
