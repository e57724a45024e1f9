// The plots of the seconds round the present, and their readouts.

const PLOT_SECONDS = 8;
const NO_VALUE = "–";

// A series has a `name`, the `value` of a frame (or null), and the `words` for a value. Its `ink` is a colour.
const speedSeries = { name: "speed", value: (frame) => frame[SPEED], words: (speed) => `${speed} mm/s` };
const gyroSeries = { name: "gyro", value: (frame) => frame[GYRO], words: (rate) => `${rate} °/s` };
const errorSeries = {
  name: "error",
  ink: "belief",
  value: (frame) => Math.hypot(frame[BELIEF] - frame[TRUTH], frame[BELIEF + 1] - frame[TRUTH + 1]),
  words: (error) => `${error.toFixed(1)} mm`,
};
const rangeSeries = run.sensors.map(({ name, digital, reach }, index) => ({
  name,
  value: (frame) => frame[RANGES + index],
  words: (range) => {
    if (digital) return range < reach ? "on" : "off";
    return range < reach ? `${range} mm` : "nothing near";
  },
}));
const degrees = (radians) => `${((Math.round((radians * 180) / Math.PI) % 360) + 360) % 360}°`;
const believedHeading = { name: "believed", ink: "belief", value: (frame) => frame[BELIEF + 2], words: degrees };
const trueHeading = { name: "true", value: (frame) => frame[TRUTH + 2], words: degrees };

// The top of a plot is at least `least`. One that is the robot's `own` ends at a fault, with its last value.
// Each series has a lane of its own, and a readout that may be `named`. Without a `unit` there are only readouts.
const PLOTS = [
  { id: "speed", unit: "mm/s", series: [speedSeries], least: () => whole.fastest, wanted: () => !run.grid },
  { id: "heading", series: run.simulated ? [believedHeading, trueHeading] : [believedHeading], named: true, wanted: () => !run.grid },
  {
    id: "ranges", unit: "mm", series: rangeSeries, own: true, named: true,
    least: () => Math.max(...run.sensors.map(({ reach }) => reach)), wanted: () => whole.hasRanges,
  },
  { id: "gyro", unit: "°/s", series: [gyroSeries], own: true, signed: true, least: () => 90, wanted: () => whole.hasGyro },
  { id: "error", unit: "mm", series: [errorSeries], own: true, least: () => 10, wanted: () => hasTruth(frames[0]) },
];

/** Find the last frame by this time in which the robot was not halted. */
function lastRunning(time) {
  let index = indexAt(time);
  while (index > 0 && frames[index][HALTED]) index--;
  return frames[index];
}

/** Split frames into the stretches in which `isShown` holds. */
function stretches(shown, isShown) {
  const all = [[]];
  for (const frame of shown) {
    if (isShown(frame)) all.at(-1).push(frame);
    else all.push([]);
  }
  return all;
}

function drawPlot({ id, unit, series, least, own, signed }, time) {
  const [g, width, height] = pen($(id));
  const from = time - PLOT_SECONDS / 2;
  const shown = frames.slice(indexAt(from), indexAt(from + PLOT_SECONDS) + 2);
  const lines = series.map(({ value }) => stretches(shown, (frame) => value(frame) !== null && !(own && frame[HALTED])));
  const sizes = series.flatMap(({ value }, index) => lines[index].flat().map((frame) => Math.abs(value(frame))));
  const top = Math.max(least(), ...sizes);
  const bottom = signed ? -top : 0;
  const x = (moment) => ((moment - from) / PLOT_SECONDS) * width;
  const laneHeight = (height - 12) / series.length;
  const y = (value, lane) => 10 + (lane + 1) * laneHeight - ((value - bottom) / (top - bottom)) * (laneHeight - 6);

  const seconds = Array.from({ length: PLOT_SECONDS }, (_, count) => Math.ceil(from) + count);
  strokeAll(g, seconds.map((second) => [[x(second), 16], [x(second), height]]), "line", 1);
  Object.assign(g, { fillStyle: colour("soft"), font: "11px system-ui, sans-serif" });
  g.fillText(`${signed ? "±" : ""}${Math.round(top)} ${unit}`, 0, 11);
  g.textAlign = "right";
  g.fillText(`±${PLOT_SECONDS / 2} s`, width, 11);
  series.forEach(({ ink = "ink", value }, lane) => {
    strokeAll(g, [bottom, 0, top].map((level) => [[0, y(level, lane)], [width, y(level, lane)]]), "line", 1);
    strokeAll(g, lines[lane].map((stretch) => stretch.map((frame) => [x(frame[T]), y(value(frame), lane)])), ink, 1.5);
  });
  stroke(g, [[width / 2, 12], [width / 2, height]], "ink", 1);
}

/** Make an element for the value of each of a plot's series at this time, with its name if it is `named`. */
function readouts({ series, own }, time, named) {
  const frame = own ? lastRunning(time) : frames[indexAt(time)];
  return series.map(({ name, ink = "ink", value, words }) => {
    const reading = value(frame) === null ? NO_VALUE : words(value(frame));
    return make("span", { textContent: named ? `${name} ${reading}` : reading, style: `color: var(--${ink})` });
  });
}

function drawPlots(time) {
  const wanted = PLOTS.filter((plot) => frames.length > 0 && plot.wanted());
  for (const plot of PLOTS) $(plot.id + "-plot").hidden = !wanted.includes(plot);
  document.querySelector("main").classList.toggle("without-plots", run.grid);
  $("ranges-name").textContent = frames[indexAt(time)]?.[HALTED] ? "Last readings" : "Wall sensors";
  $("readings").hidden = wanted.length === 0;
  $("readings").replaceChildren(...wanted.flatMap((plot) => readouts(plot, time, true)));
  for (const plot of wanted) {
    $(plot.id + "-now").replaceChildren(...readouts(plot, time, plot.named));
    if (plot.unit) drawPlot(plot, time);
  }
}
