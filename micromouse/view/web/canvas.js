// Drawing on a canvas, in the colours of page.css.

const pageStyle = getComputedStyle(document.documentElement); // it stays up to date
const colour = (name) => pageStyle.getPropertyValue("--" + name);

/** Clear a canvas, and give its context, in CSS pixels, with its width and height. */
function pen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const g = canvas.getContext("2d");
  g.scale(devicePixelRatio, devicePixelRatio);
  g.lineCap = g.lineJoin = "round";
  return [g, width, height];
}

/** Stroke several lines, each a list of points, as one path. */
function strokeAll(g, lines, name, width, dash = []) {
  g.beginPath();
  for (const points of lines) points.forEach(([x, y], index) => (index ? g.lineTo(x, y) : g.moveTo(x, y)));
  Object.assign(g, { strokeStyle: colour(name), lineWidth: width });
  g.setLineDash(dash);
  g.stroke();
  g.setLineDash([]);
}

function stroke(g, points, name, width, dash = []) {
  strokeAll(g, [points], name, width, dash);
}
