// The robot, its beams, and the outline of where it believes it is.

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
    Object.assign(g, { fillStyle: colour("sensor" + index), globalAlpha: range < reach ? 0.6 : 0.18 });
    g.fill();
  });
  g.globalAlpha = 1;
}

function drawRobot(g, pose, frame) {
  const { width, front } = run.body;
  atPose(g, pose, () => {
    if (!frame[HALTED]) drawBeams(g, frame);
    traceBody(g);
    g.fillStyle = colour("ink");
    g.fill();
    stroke(g, [[0, width / 4], [front * 0.55, 0], [0, -width / 4]], "card", width / 10);
  });
}

function drawBelief(g, pose, pixel) {
  atPose(g, pose, () => {
    traceBody(g);
    Object.assign(g, { strokeStyle: colour("belief"), lineWidth: 2 * pixel });
    g.stroke();
  });
}
