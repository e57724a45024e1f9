// The robot, its beams, and the outline of where it believes it is.

const LEAST_PIXELS = 12; // of the robot's width

/** Find by how much the robot must be enlarged to be seen. */
const enlargement = (pixel) => Math.max((LEAST_PIXELS * pixel) / run.body.width, 1);

/** Draw in the robot's own frame: x ahead, y to the left. */
function atPose(g, [x, y, heading], drawing) {
  g.save();
  g.translate(x, y);
  g.rotate(heading);
  drawing();
  g.restore();
}

function traceBody(g) {
  const { width, front, rear, round } = run.body;
  g.beginPath();
  if (round) g.arc((front - rear) / 2, 0, width / 2, 0, 2 * Math.PI);
  else g.roundRect(-rear, -width / 2, front + rear, width, width / 12);
}

function drawBeams(g, frame) {
  run.sensors.forEach(({ x, y, angle, cone, reach, digital }, index) => {
    const range = frame[RANGES + index];
    if (range === null) return;
    g.beginPath();
    g.moveTo(x, y);
    g.arc(x, y, digital ? reach : Math.max(range, 0), angle - cone / 2, angle + cone / 2);
    Object.assign(g, { fillStyle: colour("soft"), globalAlpha: range < reach ? 0.55 : 0.15 });
    g.fill();
  });
  g.globalAlpha = 1;
}

/** Clear a disc round the robot, so that it stands out from the walls of a large maze. */
function drawHalo(g, pixel) {
  g.beginPath();
  g.arc(0, 0, 1.3 * LEAST_PIXELS * pixel, 0, 2 * Math.PI);
  Object.assign(g, { fillStyle: colour("card"), strokeStyle: colour("ink"), lineWidth: 2 * pixel, globalAlpha: 0.75 });
  g.fill();
  g.globalAlpha = 1;
  g.stroke();
}

function drawRobot(g, pose, frame, pixel) {
  const { width, front } = run.body;
  atPose(g, pose, () => {
    if (cell < LEAST_PIXELS * pixel) drawHalo(g, pixel);
    if (!frame[HALTED]) drawBeams(g, frame);
    g.scale(enlargement(pixel), enlargement(pixel));
    traceBody(g);
    g.fillStyle = colour("ink");
    g.fill();
    stroke(g, [[0, width / 4], [front * 0.55, 0], [0, -width / 4]], "card", width / 10);
  });
}

/** Outline where the robot believes it is, with an arrow along the heading that it believes in. */
function drawBelief(g, pose, pixel) {
  const { width, front } = run.body;
  const [tip, barb, scale] = [front + 0.7 * width, width / 4, enlargement(pixel)];
  const arrow = [[[front, 0], [tip, 0]], [[tip - barb, barb], [tip, 0], [tip - barb, -barb]]];
  atPose(g, pose, () => {
    g.scale(scale, scale);
    strokeAll(g, arrow, "card", (4 * pixel) / scale);
    strokeAll(g, arrow, "belief", (2 * pixel) / scale);
    traceBody(g);
    g.stroke();
  });
}
