// A page that is served live: it fetches the run as that grows, and finds its server again if it loses it.

const POLL_MS = 150;
const SLOW_POLL_MS = 1000; // after a failure; and after the end, which tells the server that the page is open
const PATIENCE_MS = 3000;
const LAG_SECONDS = 0.5; // behind the newest frame, so that the play is smooth

let complete = !run.live;
const isGrowing = () => !complete;

/** Say how the run stands, whichever moment of it is shown. */
function standing() {
  if (whole.kinds.has("end")) return "Ended";
  return whole.stopped ? "Stopped" : "● Live";
}

function showLink(textContent, className) {
  if ($("link").textContent !== textContent) Object.assign($("link"), { textContent, className, hidden: false });
}

/** Fetch what the page lacks, and say in how many ms to ask again. */
async function fetchMore() {
  const answer = await fetch(`more/${frames.length}/${events.length}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const more = await answer.json();
  if (more.run !== run.live) {
    location.reload(); // another run is served here now
    return SLOW_POLL_MS;
  }
  if (complete) return SLOW_POLL_MS;

  const following = playing && $("rate").value >= 1 && end() - now < 2 * LAG_SECONDS; // slow play falls behind
  frames.push(...more.frames);
  events.push(...more.events);
  digest(more.frames, more.events);
  if (following) now = Math.max(now, end() - LAG_SECONDS);
  complete = whole.kinds.has("end") && more.frames.length + more.events.length === 0;
  showLink(standing(), "");
  draw();
  return whole.kinds.has("end") || more.frames.length + more.events.length > 50 ? 0 : POLL_MS;
}

async function poll() {
  let pause = SLOW_POLL_MS;
  try {
    pause = await fetchMore();
  } catch {
    if (whole.kinds.has("end")) complete = true;
    else showLink("No connection. Trying again…", "bad");
  }
  setTimeout(poll, pause);
}
