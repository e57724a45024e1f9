// The findings of `replay --explain`, and its scatter plots, of which one is shown at a time.

const NEAR_SECONDS = 1; // points this near to the present are drawn large
const scatters = run.explanation?.plots ?? [];
let scatter = null; // the one that is shown
let dots = []; // its points as they were last drawn: { x, y, time }, in pixels

/** Choose round ticks that span zero and these values, except for the wild ones. */
function ticksFor(values) {
  const sorted = [0, ...values].sort((a, b) => a - b);
  const tail = Math.floor(sorted.length / 20);
  const [low, high] = [Math.min(sorted[tail], -1), Math.max(sorted.at(-1 - tail), 1)];
  const tame = sorted.filter((value) => Math.abs(value - (low + high) / 2) <= high - low);
  const roughGap = Math.max((tame.at(-1) - tame[0]) / 6, 1);
  const power = 10 ** Math.floor(Math.log10(roughGap));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= roughGap);
  const [first, last] = [Math.floor(tame[0] / gap), Math.ceil(tame.at(-1) / gap)];
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, count) => (first + count) * gap);
}

/** Make the function that gives a value's pixel. A value beyond the ticks is put at the edge. */
const axis = (ticks, from, to) => (value) =>
  from + (to - from) * Math.min(Math.max((value - ticks[0]) / (ticks.at(-1) - ticks[0]), 0), 1);

function drawScatter(time) {
  if (!scatter) return;
  const { name, x_label, y_label, points, slope } = scatter;
  $("scatter-name").textContent = $("scatter").ariaLabel = `${name}: ${y_label}`;
  $("scatter-x").textContent = x_label;
  for (const button of $("parts").children) button.ariaPressed = button.textContent === name;

  const [g, width, height] = pen($("scatter"));
  const [left, right, top, bottom] = [38, width - 16, 8, height - 18];
  const xTicks = ticksFor(points.map(([x]) => x));
  const yTicks = ticksFor(points.flatMap(([x, y]) => [y, slope * x]));
  const [toX, toY] = [axis(xTicks, left, right), axis(yTicks, bottom, top)];
  strokeAll(g, xTicks.map((x) => [[toX(x), top], [toX(x), bottom]]), "line", 1);
  strokeAll(g, yTicks.map((y) => [[left, toY(y)], [right, toY(y)]]), "line", 1);
  Object.assign(g, { fillStyle: colour("soft"), font: "11px system-ui, sans-serif", textAlign: "center" });
  for (const x of xTicks) g.fillText(x, toX(x), height - 2);
  g.textAlign = "right";
  for (const y of yTicks) g.fillText(y, left - 7, toY(y) + 4);

  dots = points.map(([x, y, time]) => ({ x: toX(x), y: toY(y), time }));
  const marks = (some) => some.map(({ x, y }) => [[x, y], [x + 0.1, y]]); // a short line with round ends
  const near = marks(dots.filter((dot) => Math.abs(dot.time - time) <= NEAR_SECONDS));
  strokeAll(g, marks(dots), "soft", 3);
  const [xs, ys] = [xTicks, yTicks.map((y) => y / slope)]; // the line ends where it leaves either axis
  const ends = slope ? [Math.max(xs[0], ys[0]), Math.min(xs.at(-1), ys.at(-1))] : [xs[0], xs.at(-1)];
  stroke(g, ends.map((x) => [toX(x), toY(slope * x)]), "ink", 1.5, [6, 5]);
  strokeAll(g, near, "card", 11);
  strokeAll(g, near, "ink", 8);
}

function jumpToDot({ offsetX, offsetY }) {
  const distance = ({ x, y }) => Math.hypot(x - offsetX, y - offsetY);
  const [nearest] = dots.filter((dot) => distance(dot) < 22).sort((a, b) => distance(a) - distance(b));
  if (nearest) jumpTo(nearest.time);
}

function showScatter(name) {
  scatter = scatters.find((plot) => plot.name === name) ?? scatter;
  drawScatter(now);
  $("scatter-plot").scrollIntoView({ block: "nearest" });
}

function listFinding({ text, time, plot }) {
  const [button, words] = [make("button"), makeText("span", text)];
  const hasPlot = scatters.some(({ name }) => name === plot);
  if (hasPlot) words.append(" ", make("u", { textContent: `See the plot: ${plot}` }));
  button.append(make("time", { textContent: clock(time) }), words);
  button.onclick = () => {
    jumpTo(time);
    if (hasPlot) showScatter(plot);
  };
  $("findings").appendChild(make("li")).append(button);
}

function explain({ findings, plots, unchecked }) {
  $("explanation").hidden = false;
  $("verdict").textContent = findings.length ? "What to mend" : "Nothing to mend.";
  $("verdict").hidden = findings.length + plots.length === 0; // the log has shown nothing
  findings.forEach(listFinding);
  $("unchecked").append(...unchecked.map((sentence) => makeText("p", sentence)));
  $("scatters").hidden = plots.length === 0;
  const buttonFor = ({ name }) => make("button", { textContent: name, onclick: () => showScatter(name) });
  $("parts").append(...plots.map(buttonFor));
  $("scatter").onclick = jumpToDot;
  scatter = findings.map(({ plot }) => plots.find(({ name }) => name === plot)).find(Boolean) ?? plots[0];
}
