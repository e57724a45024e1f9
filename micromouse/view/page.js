"use strict";
const $ = (id) => document.getElementById(id);
const run = JSON.parse($("data").textContent);
const { frames, events } = run, { cell, wall } = run.maze;
const [T, BELIEF, TRUTH, SPEED, GYRO, RANGES] = [0, 1, 4, 7, 8, 9]; // the columns of a frame
const TRAIL_SECONDS = 20, PLOT_SECONDS = 8;
const truth = run.truth && new Set(run.truth.map(String));
const box = [-1, -1, ...(run.size ?? [1, 1]).map((n) => 2 * n - 1)]; // in half cells
let now = 0, playing = false, zoomed = false, fastest = 300, seen = [0, 0], styles, shownNote, notes = [];

const end = () => frames.at(-1)?.[T] ?? 0;
const colour = (name) => styles.getPropertyValue("--" + name);
const place = (frame) => frame.slice(frame[TRUTH] === null ? BELIEF : TRUTH);
const error = (f) => (f[TRUTH] === null ? null : Math.hypot(f[BELIEF] - f[TRUTH], f[BELIEF + 1] - f[TRUTH + 1]));
const clock = (s) => `${Math.floor(s / 60)}:${(Math.floor((s % 60) * 10) / 10).toFixed(1).padStart(4, "0")}`;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function indexAt(time) {
  let low = 0, high = frames.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (frames[middle][T] <= time) low = middle; else high = middle - 1;
  }
  return low;
}

/** The pose in these columns at `now`, between two frames unless the robot was carried. */
function poseAt(index, column) {
  const a = frames[index], b = frames[index + 1] ?? a;
  const share = b[T] > a[T] && b[T] - a[T] < 1 ? Math.max(now - a[T], 0) / (b[T] - a[T]) : 0;
  const turn = b[column + 2] - a[column + 2];
  const changes = [b[column] - a[column], b[column + 1] - a[column + 1], Math.atan2(Math.sin(turn), Math.cos(turn))];
  return changes.map((change, k) => a[column + k] + share * change);
}

function pen(canvas) {
  const ratio = devicePixelRatio, width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * ratio;
  canvas.height = height * ratio;
  const g = canvas.getContext("2d");
  g.scale(ratio, ratio);
  g.lineCap = g.lineJoin = "round";
  return [g, width, height];
}

function stroke(g, points, style, width, dash = []) {
  g.beginPath();
  for (const [x, y] of points) g.lineTo(x, y);
  Object.assign(g, { strokeStyle: style, lineWidth: width });
  g.setLineDash(dash);
  g.stroke();
  g.setLineDash([]);
}

function fillSite(g, i, j, style, thickness) {
  const width = i & 1 ? thickness : cell, height = j & 1 ? thickness : cell;
  g.fillStyle = style;
  g.fillRect((i * cell - width) / 2, (j * cell - height) / 2, width, height);
}

function drawMaze(index) {
  const [g, width, height] = pen($("maze")), frame = frames[index];
  const simulated = frame[TRUTH] !== null, pose = poseAt(index, simulated ? TRUTH : BELIEF);
  const span = (k) => (zoomed ? 4 * cell : ((box[k + 2] - box[k]) * cell) / 2 + wall);
  const scale = Math.min((width - 24) / span(0), (height - 24) / span(1)), thickness = Math.max(wall, 1.5 / scale);
  const centre = (k) => (zoomed ? pose[k] : ((box[k] + box[k + 2]) * cell) / 4);
  g.transform(scale, 0, 0, -scale, width / 2 - centre(0) * scale, height / 2 + centre(1) * scale);

  g.fillStyle = colour("goal");
  for (const [x, y] of run.goals) g.fillRect((x - 0.52) * cell, (y - 0.52) * cell, 1.04 * cell, 1.04 * cell);
  fillSite(g, 2 * run.start[0], 2 * run.start[1], colour("start"));
  const ghost = colour("ghost"), solid = colour("wall"), bad = colour("bad");
  for (const [i, j] of run.truth ?? []) fillSite(g, i, j, ghost, thickness);
  if (scale * cell > 8) for (let i = box[0]; i <= box[2]; i += 2) for (let j = box[1]; j <= box[3]; j += 2) fillSite(g, i, j, ghost, thickness);

  const judged = new Map(), contacts = [];
  let route = null;
  for (const event of events) {
    if (event[T] > now) break;
    if (event[1] === "wall") judged.set(`${event[2]},${event[3]}`, event);
    else if (event[1] === "route") route = event[2];
    else if (event[1] === "move" || event[1] === "start") route = null;
    else if (event[1] === "contact") contacts.push(event.slice(2));
  }
  for (const [key, [, , i, j, isWall]] of judged) {
    const style = truth && truth.has(key) !== isWall ? bad : isWall ? solid : null;
    if (style) for (const k of [0, 1, -1]) fillSite(g, i + k * (j & 1), j + k * (i & 1), style, thickness);
  }

  drawTrail(g, index, scale);
  if (route) stroke(g, route, colour("route"), 1.5 / scale, [5 / scale, 5 / scale]);
  for (const [x, y] of contacts) {
    g.beginPath();
    g.arc(x, y, cell * 0.45, 0, 2 * Math.PI);
    Object.assign(g, { strokeStyle: bad, lineWidth: 2.5 / scale });
    g.stroke();
  }
  drawRobot(g, pose, frame, scale, true);
  if (simulated) drawRobot(g, poseAt(index, BELIEF), frame, scale, false);
}

/** One path for each shade, since a stroke for each frame would be too slow for a long run. */
function drawTrail(g, index, scale) {
  const recent = indexAt(now - TRAIL_SECONDS), shades = 16;
  for (const [first, last, alpha] of [[1, recent, 0.3], [recent + 1, index, 1]]) {
    const paths = Array.from({ length: shades + 1 }, () => new Path2D());
    for (let k = first; k <= last; k++) {
      const [a, b] = place(frames[k - 1]), [x, y] = place(frames[k]);
      if (Math.hypot(x - a, y - b) > cell) continue; // it was carried
      const path = paths[Math.round(shades * Math.min(frames[k][SPEED] / fastest, 1))];
      path.moveTo(a, b);
      path.lineTo(x, y);
    }
    Object.assign(g, { globalAlpha: alpha, lineWidth: Math.min(Math.max(3.5 / scale, 8), cell / 4) });
    paths.forEach((path, shade) => {
      g.strokeStyle = `hsl(${225 - (220 * shade) / shades} 85% ${60 - 17 * Math.sin((Math.PI * shade) / shades)}%)`;
      g.stroke(path);
    });
  }
  g.globalAlpha = 1;
}

function drawRobot(g, [x, y, heading], frame, scale, filled) {
  const { width, front, rear, round } = run.body;
  g.save();
  g.translate(x, y);
  g.rotate(heading);
  if (filled) run.sensors.forEach(({ x: sx, y: sy, angle, cone, reach, digital }, k) => {
    const range = frame[RANGES + k];
    if (range === null) return;
    g.beginPath();
    g.moveTo(sx, sy);
    g.arc(sx, sy, digital ? reach : Math.max(range, 0), angle - cone / 2, angle + cone / 2);
    Object.assign(g, { fillStyle: colour("sensor" + k), globalAlpha: range < reach ? 0.6 : 0.18 });
    g.fill();
  });
  g.beginPath();
  if (round) g.arc((front - rear) / 2, 0, width / 2, 0, 2 * Math.PI);
  else g.roundRect(-rear, -width / 2, front + rear, width, width / 12);
  Object.assign(g, { globalAlpha: 1, fillStyle: colour("ink"), strokeStyle: colour("belief"), lineWidth: 2 / scale });
  if (filled) {
    g.fill();
    stroke(g, [[0, width / 4], [front * 0.55, 0], [0, -width / 4]], colour("card"), width / 10);
  } else g.stroke();
  g.restore();
}

/** Each series is a function of a frame, a colour's name and, if it has a label, a function that words a value. */
function drawPlot(id, series, least, unit, signed = false) {
  const [g, width, height] = pen($(id)), from = now - PLOT_SECONDS / 2;
  const shown = frames.slice(indexAt(from), indexAt(from + PLOT_SECONDS) + 2);
  const top = Math.max(least, ...shown.flatMap((frame) => series.map(([value]) => Math.abs(value(frame) ?? 0))));
  const bottom = signed ? -top : 0;
  const x = (time) => ((time - from) / PLOT_SECONDS) * width, y = (value) => height - 2 - ((value - bottom) / (top - bottom)) * (height - 18);
  for (let second = Math.ceil(from); second < from + PLOT_SECONDS; second++) stroke(g, [[x(second), 16], [x(second), height]], colour("line"), 1);
  for (const level of new Set([bottom, 0, top])) stroke(g, [[0, y(level)], [width, y(level)]], colour("line"), 1);
  Object.assign(g, { fillStyle: colour("soft"), font: "11px system-ui, sans-serif" });
  g.fillText(`${signed ? "±" : ""}${Math.round(top)} ${unit}`, 0, 11);
  g.textAlign = "right";
  g.fillText(`±${PLOT_SECONDS / 2} s`, width, 11);
  const frame = frames[indexAt(now)];
  $(id + "-now").replaceChildren(...series.map(([value, name, label]) => {
    stroke(g, shown.filter((f) => value(f) !== null).map((f) => [x(f[T]), y(value(f))]), colour(name), 1.75);
    const span = make("span", { textContent: label ? label(value(frame)) : value(frame) === null ? "–" : `${+value(frame).toFixed(1)} ${unit}` });
    span.style.color = colour(name);
    return span;
  }));
  stroke(g, [[width / 2, 12], [width / 2, height]], colour("ink"), 1);
}

function sensorSeries({ name, digital, reach }, k) {
  const worded = (range) => (range === null ? "–" : !digital ? range : range < reach ? "on" : "off");
  return [(frame) => frame[RANGES + k], "sensor" + k, (range) => `${name} ${worded(range)}`];
}

function draw() {
  $("play").textContent = playing ? "Pause" : "Play";
  $("clock").textContent = `${clock(now)} / ${clock(end())}`;
  Object.assign($("scrub"), { max: end(), value: now });
  if (!frames.length) return;
  styles = getComputedStyle(document.documentElement);
  $("error-plot").hidden = frames[0][TRUTH] === null;
  $("ranges-plot").hidden = frames.every((frame) => frame.slice(RANGES).every((range) => range === null));
  $("gyro-plot").hidden = frames.every((frame) => frame[GYRO] === null);
  drawMaze(indexAt(now));
  drawPlot("speed", [[(f) => f[SPEED], "accent"]], fastest, "mm/s");
  drawPlot("ranges", run.sensors.map(sensorSeries), Math.max(...run.sensors.map(({ reach }) => reach)), "mm");
  if (!$("gyro-plot").hidden) drawPlot("gyro", [[(f) => f[GYRO], "route"]], 90, "°/s", true);
  if (!$("error-plot").hidden) drawPlot("error", [[error, "belief"]], 10, "mm");
  for (const [time, button] of notes) button.classList.toggle("future", time > now);
  const latest = notes.findLast(([time]) => time <= now)?.[1], list = $("events");
  if (latest && latest !== shownNote) list.scrollTop = latest.offsetTop - Math.max(list.clientHeight - latest.offsetHeight - 6, 0);
  shownNote = latest;
}

/** Take in the frames and events that have arrived since the last call. */
function digest() {
  const include = (i, j) => box.splice(0, 4, Math.min(box[0], (i - 1) | 1), Math.min(box[1], (j - 1) | 1), Math.max(box[2], i | 1), Math.max(box[3], j | 1));
  if (!run.size) for (const [x, y] of run.goals) include(2 * x, 2 * y);
  for (const frame of frames.slice(seen[0])) {
    fastest = Math.max(fastest, Math.min(frame[SPEED], 6000));
    if (!run.size) include(2 * Math.round(frame[BELIEF] / cell), 2 * Math.round(frame[BELIEF + 1] / cell));
  }
  for (const [time, kind, ...rest] of events.slice(seen[1])) {
    if (kind === "wall" && !run.size) include(rest[0], rest[1]);
    if (kind === "end") $("outcome").textContent = rest[0];
    const text = { start: "Set down at the start", contact: "Contact", route: rest[1], note: rest[0], fault: rest[0], end: rest[0] }[kind];
    if (!text) continue;
    const className = kind === "contact" || kind === "fault" ? "bad" : "";
    const button = make("button", { className, onclick: () => seek(time) });
    button.append(make("time", { textContent: clock(time) }), make("span", { textContent: text }));
    $("events").appendChild(make("li")).append(button);
    notes.push([time, button, className]);
  }
  $("ticks").replaceChildren(...notes.map(([time, , className]) => make("i", { className, style: `left:${(100 * time) / (end() || 1)}%` })));
  seen = [frames.length, events.length];
}

function seek(time) {
  now = Math.min(Math.max(time, 0), end());
  draw();
}

function play(wanted) {
  const was = playing;
  playing = wanted;
  if (playing && !was && now >= end() && !run.live) now = 0;
  let last = performance.now();
  if (playing && !was) requestAnimationFrame(function tick(moment) {
    if (!playing) return;
    playing = run.live || now < end();
    seek(now + (Math.max(moment - last, 0) / 1000) * $("rate").value);
    last = moment;
    requestAnimationFrame(tick);
  });
  draw();
}

async function poll() {
  try {
    const more = await (await fetch(`more/${frames.length}/${events.length}`)).json(), atEnd = end() - now < 1;
    frames.push(...more.frames);
    events.push(...more.events);
    digest();
    if (playing && atEnd) now = Math.max(now, end() - 0.5);
    const over = events.at(-1)?.[1] === "end" && !more.frames.length;
    if (over) run.live = false; else setTimeout(poll, more.frames.length > 50 ? 0 : 150);
  } catch {
    run.live = false;
    $("outcome").textContent ||= "The robot's program has gone.";
  }
  draw();
}

const changeRate = (by) => ($("rate").selectedIndex = Math.min(Math.max($("rate").selectedIndex + by, 0), $("rate").length - 1));
const KEYS = {
  " ": () => play(!playing), f: () => $("follow").click(), Home: () => seek(0), End: () => seek(end()),
  ArrowLeft: () => seek(now - 1), ArrowRight: () => seek(now + 1), ",": () => seek(now - 0.04), ".": () => seek(now + 0.04),
  ArrowUp: () => changeRate(1), ArrowDown: () => changeRate(-1),
};
addEventListener("keydown", (event) => {
  if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
$("play").onclick = () => play(!playing);
$("scrub").oninput = () => seek(+$("scrub").value);
$("follow").onclick = () => {
  $("follow").setAttribute("aria-pressed", (zoomed = !zoomed));
  draw();
};
for (const id of ["speed", "ranges", "gyro", "error"]) $(id).onclick = (event) => seek(now + (event.offsetX / $(id).clientWidth - 0.5) * PLOT_SECONDS);

document.title = $("title").textContent = run.title;
$("subtitle").textContent = run.subtitle;
digest();
seek(end());
if (run.live) {
  poll();
  play(true);
}
