// Where the robot has been: by its speed or, on the grid, as the way taken and what was tried and left.
// Here and in robot.js and maze.js, lengths are mm of the maze, and `pixel` is the mm of one pixel.

const RECENT_SECONDS = 20;
const SHADES = 5; // heat0 to heat4
const CIRCLING = 3; // passes in one direction; a backtracker makes one

/** Draw the trail, in a stronger blue and a wider line where it was faster. All but its last seconds is thin. */
function drawSpeeds(g, time, pixel) {
  const recent = indexAt(time - RECENT_SECONDS);
  const thick = Math.min(Math.max(3.5 * pixel, 8), cell / 4);
  for (const [first, last, width] of [[1, recent, thick / 3], [recent + 1, indexAt(time), thick]]) {
    const shades = Array.from({ length: SHADES }, () => []);
    for (let index = first; index <= last; index++) {
      const [before, frame] = [frames[index - 1], frames[index]];
      if (wasCarried(before, frame)) continue;
      const shade = Math.min(Math.floor((SHADES * frame[SPEED]) / whole.fastest), SHADES - 1);
      shades[shade].push([place(before), place(frame)]);
    }
    shades.forEach((lines, shade) => strokeAll(g, lines, "heat" + shade, width * (0.5 + shade / 4)));
  }
}

/** Draw a racing line in the colours of the limits that bind, and on it the way that was really driven. */
function drawLine(g, { route, routeBegan, time }, pixel) {
  const width = Math.min(Math.max(8 * pixel, 18), cell / 3);
  for (const [limit, points] of route) stroke(g, points, limit ?? "soft", width);
  if (run.grid) return; // there the mouse keeps to the line
  const driven = frames.slice(indexAt(routeBegan), indexAt(time) + 1).map(place);
  const thin = Math.max(width / 7, pixel);
  stroke(g, driven, "card", 1.8 * thin);
  stroke(g, driven, "way", thin);
}

/** Draw the way from the start to here, the passages that were left again, and those of a circle. */
function drawWay(g, { way, passages }, pixel) {
  const centre = ([x, y]) => [x * cell, y * cell];
  const line = ({ from, to }) => [centre(from), centre(to)];
  const width = Math.max(cell / 7, 2 * pixel);
  const all = [...passages.values()];
  const circled = all.filter(({ there, back }) => Math.max(there, back) >= CIRCLING);
  strokeAll(g, all.map(line), "left", width / 2, [0, Math.max(cell / 6, 2.5 * pixel)]);
  stroke(g, way.map(centre), "way", width);
  strokeAll(g, circled.map(line), "bad", width);
  if (cell > 24 * pixel) for (const passage of circled) drawCount(g, passage, pixel);
}

/** Write on a passage how often it has been passed in one direction. */
function drawCount(g, { from, to, there, back }, pixel) {
  const times = Math.max(there, back);
  const size = Math.min(Math.max(cell / pixel / 5, 10), 16);
  g.save();
  g.translate(((from[0] + to[0]) * cell) / 2, ((from[1] + to[1]) * cell) / 2);
  g.scale(pixel, -pixel);
  Object.assign(g, { font: `bold ${size}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  const width = g.measureText(times).width + 6;
  g.fillStyle = colour("card");
  g.beginPath();
  g.roundRect(-width / 2, -0.65 * size, width, 1.3 * size, 4);
  g.fill();
  g.fillStyle = colour("bad");
  g.fillText(times, 0, 1);
  g.restore();
}
