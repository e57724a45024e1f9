// The maze: its floor, its true walls and what the robot believes of them, and all that happens in it.

const trueWalls = run.truth && new Set(run.truth.map(String));
const ZOOMED_CELLS = 4;

/** Tell whether the way is drawn, and not the speeds. */
const showsWay = () => run.grid && whole.kinds.has("move");

/** Get the line of the wall at a site, from post to post. */
function wallLine([i, j]) {
  return [-1, 1].map((side) => [((i + side * (j & 1)) * cell) / 2, ((j + side * (i & 1)) * cell) / 2]);
}

/** Get the two strokes of a cross on a site. */
function cross([i, j]) {
  const [x, y, arm] = [(i * cell) / 2, (j * cell) / 2, cell / 8];
  return [1, -1].map((slope) => [[x - arm, y - slope * arm], [x + arm, y + slope * arm]]);
}

/** Set the canvas to the maze's mm, with y up: all of it or, with a `focus`, round that. Returns a pixel's mm. */
function frameMaze(g, width, height, focus) {
  const [left, bottom, right, top] = whole.box.map((halfCells) => (halfCells * cell) / 2);
  const [across, up] = focus ? [ZOOMED_CELLS * cell, ZOOMED_CELLS * cell] : [right - left + wall, top - bottom + wall];
  const [x, y] = focus ?? [(left + right) / 2, (bottom + top) / 2];
  const scale = Math.max(Math.min((width - 16) / across, (height - 16) / up), 1e-6);
  g.transform(scale, 0, 0, -scale, width / 2 - x * scale, height / 2 + y * scale);
  return 1 / scale;
}

function drawFloor(g, pixel) {
  for (const [cells, name] of [[run.goals, "goal"], [[run.start], "start"]]) {
    g.fillStyle = colour(name);
    for (const [x, y] of cells) g.fillRect((x - 0.5) * cell, (y - 0.5) * cell, cell + pixel, cell + pixel);
  }
  if (cell < 8 * pixel) return;
  const [left, bottom, right, top] = whole.box;
  const size = Math.max(wall, 2 * pixel);
  g.fillStyle = colour("ghost");
  for (let i = left; i <= right; i += 2) {
    for (let j = bottom; j <= top; j += 2) g.fillRect((i * cell - size) / 2, (j * cell - size) / 2, size, size);
  }
}

function drawWalls(g, beliefs, pixel) {
  const isTrue = ([i, j, isWall]) => (trueWalls ? trueWalls.has(`${i},${j}`) : isWall);
  const decided = [...beliefs.values()];
  const found = decided.filter((belief) => belief[2] && isTrue(belief));
  const imagined = decided.filter((belief) => belief[2] && !isTrue(belief));
  const missed = decided.filter((belief) => !belief[2] && isTrue(belief));
  const unseen = (run.truth ?? []).filter((site) => !beliefs.has(String(site)));
  const thickness = Math.max(wall, Math.min(3 * pixel, cell / 5));
  g.lineCap = "square";
  strokeAll(g, unseen.map(wallLine), "ghost", Math.min(pixel, thickness / 2));
  strokeAll(g, found.map(wallLine), "wall", thickness);
  strokeAll(g, imagined.map(wallLine), "imagined", thickness);
  strokeAll(g, imagined.flatMap(cross), "imagined", thickness / 2);
  g.lineCap = "butt";
  strokeAll(g, missed.map(wallLine), "bad", thickness, [cell / 7, cell / 7]);
  g.lineCap = "round";
}

function drawContacts(g, contacts, pixel) {
  Object.assign(g, { strokeStyle: colour("bad"), lineWidth: 2.5 * pixel });
  for (const [x, y] of contacts) {
    g.beginPath();
    g.arc(x, y, Math.max(cell * 0.45, LEAST_PIXELS * pixel), 0, 2 * Math.PI);
    g.stroke();
  }
}

function drawMaze(time, zoomed) {
  const [g, width, height] = pen($("maze"));
  const frame = frames[indexAt(time)];
  const known = knowledgeAt(time);
  const pose = poseAt(time, hasTruth(frame) ? TRUTH : BELIEF);
  const pixel = frameMaze(g, width, height, zoomed ? pose : null);
  drawFloor(g, pixel);
  drawWalls(g, known.walls, pixel);
  if (showsWay()) drawWay(g, known, pixel);
  else if (!known.route) drawSpeeds(g, time, pixel);
  if (known.route) drawLine(g, known, pixel);
  drawRobot(g, pose, frame, pixel);
  drawContacts(g, known.contacts, pixel);
  if (hasTruth(frame)) drawBelief(g, poseAt(time, BELIEF), pixel);
}

/** Name the phase and the move, and keep in the legend and the keys only what this run has. */
function labelMaze(time) {
  const { phase, moves, route } = knowledgeAt(time);
  const allMoves = whole.moveTimes.length;
  $("phase").textContent = phase;
  $("moves").textContent = allMoves ? `Move ${moves.toLocaleString("en")} of ${allMoves.toLocaleString("en")}` : "";
  $("stride").textContent = showsWay() ? "a move" : "a second";
  const simulated = frames.length > 0 && hasTruth(frames[0]);
  const has = {
    truth: trueWalls,
    errors: simulated,
    contacts: simulated || whole.kinds.has("contact"),
    route: route && !run.grid,
    heat: !showsWay() && !route,
    ...Object.fromEntries((route ?? []).map(([limit]) => [limit ?? "plan", true])),
    speeds: !showsWay(),
    way: showsWay(),
  };
  for (const entry of document.querySelectorAll("[data-with]")) entry.hidden = !has[entry.dataset.with];
}
