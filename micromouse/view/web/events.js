// The list of events, their ticks under the slider, and the headline.

const rows = []; // { time, button, text }
const phaseRows = [];
let chosenRow = null; // the one that was clicked last
let markedRow = null;

const ROW_TEXTS = {
  start: () => "Set down at the start",
  phase: (name) => name,
  cheese: () => "Cheese",
  contact: () => "Contact",
  fault: (message) => message,
  end: (message) => message,
  cut: (message) => message,
};
const BAD_KINDS = ["contact", "fault", "cut"];

/** Part a message into what was seen and, if it is a fault's, its likely causes. */
const parted = (message) => message.split(" Likeliest first: ");

function addRow(time, textContent, bad, onChoice) {
  const text = make("span", { textContent, className: bad ? "bad" : "" });
  const row = { time, text, button: make("button") };
  row.button.append(make("time", { textContent: clock(time) }), text);
  row.button.onclick = () => {
    chosenRow = row;
    onChoice(time);
  };
  $("events").appendChild(make("li")).append(row.button);
  rows.push(row);
  return row;
}

/** Put a fault's causes under its row, folded away. */
function addCauses(row, causes) {
  const details = make("details");
  details.append(make("summary", { textContent: "Likely causes" }), causes);
  row.button.after(details);
}

function listEvent(time, kind, details, onChoice) {
  const [text, causes] = parted(ROW_TEXTS[kind](...details));
  if (kind === "cheese" && rows.at(-1)?.text.textContent === text) return;
  const row = addRow(time, text, BAD_KINDS.includes(kind), onChoice);
  if (kind === "phase") phaseRows.push(row);
  if (kind === "fault" && causes) addCauses(row, causes);
  if (kind === "end" || kind === "cut") Object.assign($("outcome"), { textContent: text, className: row.text.className });
}

/** List new events. `onChoice` is given the time of one that is clicked. */
function listEvents(newEvents, onChoice) {
  for (const [time, kind, ...details] of newEvents) {
    if (kind === "outcome") {
      const [phase, textContent, bad] = details;
      Object.assign(phaseRows[phase].text, { textContent, className: bad ? "bad" : "" });
    } else if (Object.hasOwn(ROW_TEXTS, kind)) {
      listEvent(time, kind, details, onChoice);
    }
  }
  const tick = ({ time, text }) => make("i", { className: text.className, style: `left: ${(100 * time) / (end() || 1)}%` });
  $("ticks").replaceChildren(...rows.map(tick));
}

/** Mark the row of this time. The list follows it, but never moves for a click or under the pointer. */
function markEvents(time) {
  if (chosenRow?.time !== time) chosenRow = null;
  const current = chosenRow ?? rows.findLast((row) => row.time <= time);
  for (const row of rows) {
    row.button.classList.toggle("future", row.time > time);
    row.button.setAttribute("aria-current", row === current);
  }
  const list = $("events");
  const pointedAt = matchMedia("(hover: hover)").matches && list.matches(":hover");
  if (current && current !== markedRow && !chosenRow && !pointedAt) {
    const { offsetTop, offsetHeight } = current.button;
    const lowest = offsetTop + offsetHeight + 6 - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), offsetTop);
  }
  markedRow = current;
}
