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

/** Show how the run has ended. The likely causes of a fault are left to the list. */
function showHeadline(message, bad) {
  Object.assign($("outcome"), { textContent: message.split(" Likeliest first:")[0], className: bad ? "bad" : "" });
}

/** List new events. `onChoice` is given the time of one that is clicked. */
function listEvents(newEvents, onChoice) {
  for (const [time, kind, ...details] of newEvents) {
    if (kind === "outcome") {
      const [phase, textContent, bad] = details;
      Object.assign(phaseRows[phase].text, { textContent, className: bad ? "bad" : "" });
    } else if (Object.hasOwn(ROW_TEXTS, kind) && !(kind === "cheese" && rows.at(-1)?.text.textContent === "Cheese")) {
      const row = addRow(time, ROW_TEXTS[kind](...details), BAD_KINDS.includes(kind), onChoice);
      if (kind === "phase") phaseRows.push(row);
    }
    if (kind === "end" || kind === "cut") showHeadline(details[0], kind === "cut");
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
