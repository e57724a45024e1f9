// What the events up to a moment add up to: the walls that are judged, the phase, and the way taken.

const STOPPED = "Stopped by a fault";

class Knowledge {
  time = -Infinity;
  next = 0; // the first event that is not taken in
  walls = new Map(); // by site: [i, j, whether it is judged a wall]
  contacts = [];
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
    else if (kind === "fault") this.phase = STOPPED;
    else if (kind === "end" && this.phase !== STOPPED) this.phase = "Ended";
  }

  /** Begin a phase, with a way and counts of its own. */
  begin(phase) {
    this.phase = phase;
    this.route = null;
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
      this.shortenWay(0); // it has been put back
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
