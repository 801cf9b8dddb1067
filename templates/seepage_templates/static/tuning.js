// Redraws the preview as the sliders move. The server draws it, so the mathematics is written once.

const PATIENCE_MS = 20_000;

const form = document.getElementById("sliders");
const { radius, threshold, drawn_radius: drawnRadius } = form.elements;
const announcer = document.getElementById("announcer");
let drawing = false;
let moved = null;

function showValues() {
  form.querySelector("[data-shows=radius]").textContent = radius.valueAsNumber.toFixed(2);
  form.querySelector("[data-shows=threshold]").textContent = threshold.valueAsNumber.toFixed(3);
}

async function fetchPreview() {
  const options = { signal: AbortSignal.timeout(PATIENCE_MS) };
  const reply = await fetch(`${form.action}/preview?${new URLSearchParams(new FormData(form))}`, options);
  return new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("preview");
}

// The old prediction must not stand beside the new values: it is out of reach while they are drawn, and goes if that fails.
async function draw() {
  document.getElementById("preview").inert = true;
  const preview = await fetchPreview().catch(() => null);
  document.getElementById("preview").replaceWith(preview ?? document.getElementById("no-preview").content.cloneNode(true));
  announcer.textContent = document.getElementById("outcome").textContent;
  if (!preview) return;
  // A slider that has moved again in the meantime is ahead of this answer.
  drawnRadius.value = preview.dataset.radius;
  if (moved !== threshold) threshold.value = preview.dataset.threshold;
  if (moved !== radius) radius.value = preview.dataset.radius;
  showValues();
  // So that a refused form, or a reload, comes back to these values.
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
}

// One request at a time, and then one more for wherever the sliders have got to.
form.addEventListener("input", async (event) => {
  moved = event.target;
  showValues();
  if (drawing) return;
  drawing = true;
  try {
    while (moved) {
      moved = null;
      await draw();
    }
  } finally {
    drawing = false;
  }
});
