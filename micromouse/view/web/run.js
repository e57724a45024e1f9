// The run's data, and what is looked up in it. timeline.py makes it.

const $ = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

const run = JSON.parse($("data").textContent);
const { frames, events } = run;
const { cell, wall } = run.maze;
const [T, BELIEF, TRUTH, SPEED, HALTED, GYRO, RANGES] = [0, 1, 4, 7, 8, 9, 10]; // the columns of a frame

/** What is known of all the frames and events so far. */
const whole = {
  fastest: 300,
  box: [-1, -1, ...(run.size ?? [1, 1]).map((cells) => 2 * cells - 1)], // left, bottom, right, top in half cells
  moveTimes: [],
  kinds: new Set(), // of events
  hasRanges: false,
  hasGyro: false,
  stopped: false, // by a fault, and not put back since
};

const end = () => frames.at(-1)?.[T] ?? 0;
const hasTruth = (frame) => frame[TRUTH] !== null;
const place = (frame) => (hasTruth(frame) ? frame.slice(TRUTH, TRUTH + 2) : frame.slice(BELIEF, BELIEF + 2));

/** Write seconds as 1:05.25. */
function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

/** Find the last frame at or before this time. */
function indexAt(time) {
  let low = 0;
  let high = frames.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (frames[middle][T] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Tell whether the robot was carried between two frames, and did not drive. */
function wasCarried(before, after) {
  const [x, y] = place(before);
  const [nextX, nextY] = place(after);
  const distance = Math.hypot(nextX - x, nextY - y);
  return distance > 2 && (after[SPEED] === 0 || (run.grid && after[T] - before[T] >= 1 && distance > cell / 2));
}

/** Get the pose that begins in this column, between the two frames round this time. */
function poseAt(time, column) {
  const index = indexAt(time);
  const before = frames[index];
  const after = frames[index + 1] ?? before;
  const driving = after[T] > before[T] && !wasCarried(before, after);
  const share = driving ? Math.max(time - before[T], 0) / (after[T] - before[T]) : 0;
  const [dx, dy, turn] = [0, 1, 2].map((axis) => after[column + axis] - before[column + axis]);
  const shortestTurn = Math.atan2(Math.sin(turn), Math.cos(turn));
  return [dx, dy, shortestTurn].map((change, axis) => before[column + axis] + share * change);
}

/** Widen the box of a maze of unknown size, so that it holds this site. */
function include(i, j) {
  if (run.size) return;
  const [left, bottom, right, top] = whole.box;
  whole.box = [Math.min(left, (i - 1) | 1), Math.min(bottom, (j - 1) | 1), Math.max(right, i | 1), Math.max(top, j | 1)];
}

/** Take new frames and events into `whole`. */
function survey(newFrames, newEvents) {
  for (const [x, y] of run.goals) include(2 * x, 2 * y);
  for (const frame of newFrames) {
    whole.fastest = Math.max(whole.fastest, frame[SPEED]);
    whole.hasRanges ||= frame.slice(RANGES).some((range) => range !== null);
    whole.hasGyro ||= frame[GYRO] !== null;
    include(2 * Math.round(frame[BELIEF] / cell), 2 * Math.round(frame[BELIEF + 1] / cell));
  }
  for (const [time, kind, i, j] of newEvents) {
    whole.kinds.add(kind);
    if (kind === "wall") include(i, j);
    if (kind === "move") whole.moveTimes.push(time);
    if (kind === "fault" || kind === "start") whole.stopped = kind === "fault";
  }
}

// What the events up to a moment add up to: the walls that the robot has found, the phase, and the way taken.

const STOPPED = "Stopped by a fault";
const INTERRUPTED = "Interrupted";

class Knowledge {
  time = -Infinity;
  next = 0; // the first event that is not taken in
  walls = new Map(); // by site: [i, j, whether the robot believes in a wall there]
  contacts = []; // of this phase
  route = null; // its strokes: [the limit that binds, points]
  routeBegan = 0;
  phase = "";
  moves = 0;
  way = []; // the cells from the start to here, without dead ends and loops
  placeOnWay = new Map();
  passages = new Map(); // by the site between its cells: { from, to, there, back }, the last two being counts

  advanceTo(time) {
    this.time = time;
    for (; this.next < events.length && events[this.next][T] <= time; this.next++) {
      const [when, kind, ...details] = events[this.next];
      if (kind === "route") this.routeBegan = when;
      this.take(kind, details);
    }
  }

  take(kind, details) {
    if (kind === "wall") this.walls.set(String(details.slice(0, 2)), details);
    else if (kind === "move") this.move(details.slice(0, 2), details.slice(2));
    else if (kind === "contact") this.contacts.push(details);
    else if (kind === "route") this.route = details[0];
    else if (kind === "phase") this.begin(details[0]);
    else if (kind === "start") this.begin("At the start");
    else if (kind === "fault") this.phase = details[0].startsWith(INTERRUPTED) ? INTERRUPTED : STOPPED;
    else if (kind === "end") this.finish(details[0]);
  }

  /** Name the end. Older logs tell of a solver's fault only in its message. */
  finish(message) {
    if (![STOPPED, INTERRUPTED].includes(this.phase)) this.phase = message.startsWith("Stopped") ? STOPPED : "Ended";
  }

  /** Begin a phase, with a way, counts and contacts of its own. */
  begin(phase) {
    this.phase = phase;
    this.route = null;
    this.contacts = [];
    this.shortenWay(0);
    for (const passage of this.passages.values()) passage.there = passage.back = 0;
  }

  move(from, to) {
    this.moves++;
    const site = String([from[0] + to[0], from[1] + to[1]]);
    if (!this.passages.has(site)) this.passages.set(site, { from, to, there: 0, back: 0 });
    const passage = this.passages.get(site);
    passage[String(passage.from) === String(from) ? "there" : "back"]++;
    if (String(this.way.at(-1)) !== String(from)) {
      if (this.way.length) this.contacts = []; // it has been put back
      this.shortenWay(0);
      this.lengthenWay(from);
    }
    this.shortenWay(this.placeOnWay.get(String(to)) ?? this.way.length);
    this.lengthenWay(to);
  }

  shortenWay(length) {
    for (const left of this.way.splice(length)) this.placeOnWay.delete(String(left));
  }

  lengthenWay(next) {
    this.placeOnWay.set(String(next), this.way.length);
    this.way.push(next);
  }
}

let knowledge = new Knowledge();

/** Get what is known at this time. Going on costs only the events between. */
function knowledgeAt(time) {
  if (time < knowledge.time) knowledge = new Knowledge();
  knowledge.advanceTo(time);
  return knowledge;
}
