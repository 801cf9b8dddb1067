// Progressive enhancements: every page also works without this script.

const actions = {
  "[data-ask]": (button, event) => {
    if (!confirm(button.dataset.ask)) return event.preventDefault();
    const answer = { type: "hidden", name: "_confirmed_on", value: location.pathname + location.search };
    button.form.append(Object.assign(document.createElement("input"), answer));
  },
  "[data-dialog]": (button) => document.getElementById(button.dataset.dialog).showModal(),
  "[data-copy]": async (button) => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  },
  "[data-tick-all]": (box) => {
    box.form.querySelectorAll(`[name=${box.dataset.tickAll}]`).forEach((row) => (row.checked = box.checked));
  },
};

document.addEventListener("click", (event) => {
  // The second half of a double click may land on the next page, where the server would take it for a new action.
  if (event.detail > 1 && event.target.closest("button")?.form) return event.preventDefault();
  for (const [selector, act] of Object.entries(actions)) {
    const target = event.target.closest(selector);
    if (target) act(target, event);
  }
});

// On a phone, a row of tabs may be wider than the screen.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft + tab.offsetWidth + 32 - tab.parentElement.clientWidth;
}

// Browsers offer the clipboard only over HTTPS and on loopback.
if (!navigator.clipboard) document.querySelectorAll("[data-copy]").forEach((button) => (button.hidden = true));

for (const menu of document.querySelectorAll(".menu")) {
  menu.addEventListener("toggle", () => menu.open && menu.querySelector("button, a")?.focus());
  document.addEventListener("pointerdown", (event) => menu.contains(event.target) || (menu.open = false));
}

for (const box of document.querySelectorAll("[type=file]")) {
  for (const type of ["dragenter", "dragleave", "drop"]) {
    box.addEventListener(type, () => box.classList.toggle("dropping", type === "dragenter"));
  }
}

// The part of a page marked data-live is fetched again until the server stops marking it.
const REFRESH_MS = 1000;

// Each rendering stamps its forms anew, which is no reason to redraw them and lose the focus.
const unstamped = (part) => part.outerHTML.replaceAll(/name="_stamp" value="[^"]*"/g, "");

async function refresh() {
  const reply = await fetch(location.href, { redirect: "manual", headers: { "X-Refresh": "1" } }).catch(() => null);
  if (reply) {
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("[data-live]");
    if (!fresh) return location.reload();
    const shown = document.querySelector("[data-live]");
    if (unstamped(shown) !== unstamped(fresh)) shown.replaceWith(fresh);
  }
  setTimeout(refresh, REFRESH_MS);
}

if (document.querySelector("[data-live]")) setTimeout(refresh, REFRESH_MS);
