// The present moment: playing, seeking and stepping, and drawing it.

let now = 0;
let playing = false;
let zoomed = false;
let animation = 0; // the browser's number of the next tick

function draw() {
  $("play").textContent = playing ? "Pause" : "Play";
  $("follow").setAttribute("aria-pressed", zoomed);
  $("clock").textContent = `${clock(now)} / ${clock(end())}`;
  Object.assign($("scrub"), { max: end(), value: now });
  labelMaze(now);
  drawPlots(now);
  drawScatter(now);
  if (frames.length) drawMaze(now, zoomed);
  markEvents(now);
}

function seek(time) {
  now = Math.min(Math.max(time, 0), end());
  draw();
}

/** Pause at this time. */
function jumpTo(time) {
  cancelAnimationFrame(animation);
  playing = false;
  seek(time);
}

/** Pause at the next of these times, or with a `direction` of -1 at the one before. */
function stepThrough(times, direction) {
  const next = direction > 0 ? times.find((time) => time > now) : times.findLast((time) => time < now);
  jumpTo(next ?? direction * Infinity);
}

const stepByMove = (direction) => stepThrough(whole.moveTimes, direction);
const stepByFrame = (direction) => stepThrough(frames.map((frame) => frame[T]), direction);
const step = (direction) => (showsWay() ? stepByMove(direction) : stepByFrame(direction));
const stride = (direction) => (showsWay() ? stepByMove(direction) : seek(now + direction));

function play(wanted) {
  cancelAnimationFrame(animation);
  playing = wanted;
  if (playing && now >= end() && !isGrowing()) now = 0;
  let last = performance.now();
  function tick(moment) {
    const later = now + (Math.max(moment - last, 0) / 1000) * $("rate").value;
    last = moment;
    playing = isGrowing() || later < end();
    seek(later);
    if (playing) animation = requestAnimationFrame(tick);
  }
  if (playing) animation = requestAnimationFrame(tick);
  draw();
}

function changeRate(by) {
  const rate = $("rate");
  rate.selectedIndex = Math.min(Math.max(rate.selectedIndex + by, 0), rate.length - 1);
}

function toggleZoom() {
  zoomed = !zoomed;
  draw();
}

/** Take in frames and events that have just been added to the run. */
function digest(newFrames, newEvents) {
  survey(newFrames, newEvents);
  listEvents(newEvents, jumpTo);
}
