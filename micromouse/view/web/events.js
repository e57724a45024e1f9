// The list of events, their ticks under the slider, and the headline.

const rows = []; // { time, button, text }
const phaseRows = [];
let chosenRow = null; // the one that was clicked last
let markedRow = null;
let latestFault = "";

const ROW_TEXTS = {
  start: () => "Set down at the start",
  phase: (name) => name,
  cheese: () => "Cheese",
  contact: () => "Contact",
  fault: (seen) => seen,
  end: (message) => message,
  cut: (message) => message,
};
const BAD_KINDS = ["contact", "fault", "cut"];

/** Make an element of a message, with what stands between backticks as code. The rest stays plain text. */
function makeText(tag, message, className = "") {
  const element = make(tag, { className });
  element.append(...message.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", { textContent: part }) : part)));
  return element;
}

function addRow(time, message, bad, onChoice) {
  const text = makeText("span", message, bad ? "bad" : "");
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
function addCauses(row, causes, afterword) {
  const [details, list] = [make("details"), make("ol")];
  list.append(...causes.map((cause) => makeText("li", cause)));
  details.append(make("summary", { textContent: "Likely causes" }), list, makeText("p", afterword));
  row.button.after(details);
}

function listEvent(time, kind, details, onChoice) {
  const text = ROW_TEXTS[kind](...details);
  if (kind === "cheese" && rows.at(-1)?.text.textContent === text) return;
  const endsInFault = kind === "end" && latestFault !== "" && text.endsWith(" " + latestFault);
  const bad = BAD_KINDS.includes(kind) || endsInFault || (kind === "end" && /^(Stopped|Wrong)/.test(text));
  const row = addRow(time, endsInFault ? text.slice(0, -latestFault.length - 1) : text, bad, onChoice); // the fault has a row
  if (kind === "phase") phaseRows.push(row);
  if (kind === "fault") latestFault = text;
  if (kind === "fault" && details[1].length) addCauses(row, ...details.slice(1));
  if (kind === "end" || kind === "cut") $("outcome").replaceChildren(makeText("span", text, row.text.className));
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

/** Mark the row of this time. The list follows it, but never moves for a click, under the pointer or from the focus. */
function markEvents(time) {
  if (chosenRow?.time !== time) chosenRow = null;
  const current = chosenRow ?? rows.findLast((row) => row.time <= time);
  for (const row of rows) {
    row.button.classList.toggle("future", row.time > time);
    row.button.setAttribute("aria-current", row === current);
  }
  const list = $("events");
  const pointedAt = matchMedia("(hover: hover)").matches && list.matches(":hover");
  if (current && current !== markedRow && !chosenRow && !pointedAt && !list.querySelector(":focus")) {
    const { offsetTop, offsetHeight } = current.button;
    const lowest = offsetTop + offsetHeight + 6 - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), offsetTop);
  }
  markedRow = current;
}
