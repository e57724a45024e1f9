// The keys and the controls, and the page's start. page.html lists the keys.

const KEYS = {
  " ": () => play(!playing),
  arrowleft: () => stride(-1),
  arrowright: () => stride(1),
  ",": () => step(-1),
  ".": () => step(1),
  p: () => stepByMove(-1),
  n: () => stepByMove(1),
  arrowup: () => changeRate(1),
  arrowdown: () => changeRate(-1),
  home: () => seek(0),
  end: () => seek(end()),
  f: toggleZoom,
};

/** Tell whether the control that has the focus has its own use for a key. Enter chooses an event. */
const isForControl = (key, control) => key === " " && control.matches?.("footer button, summary");

// A button that is clicked does not keep the focus, so Space plays next, and does not press it again.
addEventListener("click", (event) => {
  if (event.detail > 0) event.target.closest("button, summary")?.blur();
});

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const withModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (!Object.hasOwn(KEYS, key) || withModifier || isForControl(key, event.target)) return;
  event.preventDefault();
  KEYS[key]();
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
const resizing = new ResizeObserver(draw);
for (const canvas of document.querySelectorAll("canvas")) resizing.observe(canvas);

$("play").onclick = () => play(!playing);
$("back").onclick = () => step(-1);
$("on").onclick = () => step(1);
$("scrub").oninput = () => seek(+$("scrub").value);
$("follow").onclick = toggleZoom;
for (const { id } of PLOTS.filter((plot) => plot.unit)) {
  $(id).onclick = (event) => seek(now + (event.offsetX / $(id).clientWidth - 0.5) * PLOT_SECONDS);
}

document.title = $("title").textContent = run.title;
$("subtitle").textContent = run.subtitle;
$("ranges-plot").style.setProperty("--sensors", run.sensors.length);
if (run.explanation) explain(run.explanation);
digest(frames, events);
seek(end());
if (run.live) {
  poll();
  play(true);
}
