// Keyboard shortcuts. A key presses the control that bears it as data-key, so the keys can do nothing that a click cannot.

const rows = () => [...document.querySelectorAll("[data-row]")];
const currentRow = () => document.activeElement.closest("[data-row]");

// An action reloads the list. j then goes to the row that has taken the place of those acted on, and k to the one before.
const PLACE = `place in ${location.pathname}${location.search}`;
const resumeAt = Number(sessionStorage.getItem(PLACE));
sessionStorage.removeItem(PLACE);

document.addEventListener("submit", () => {
  const acted = rows().findIndex((row) => row.querySelector(":checked"));
  if (rows().length) sessionStorage.setItem(PLACE, acted < 0 ? resumeAt : acted);
});

function move(step) {
  const all = rows();
  const wanted = currentRow() ? all.indexOf(currentRow()) + step : resumeAt + Math.min(step, 0);
  const index = Math.min(Math.max(wanted, 0), all.length - 1);
  all[index].querySelector("[data-key=o]").focus({ focusVisible: true });
}

function control(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  return currentRow()?.querySelector(selector) ?? document.querySelector(`${selector}:not([data-row] *)`);
}

// A bulk action applies to the ticked rows or, with none ticked, to the row in focus.
function tickIfNeeded(target) {
  const form = target.closest("[data-bulk]");
  if (!form || target.closest("[data-row]") || form.querySelector("[data-row] :checked")) return;
  currentRow()?.querySelector("[type=checkbox]").click();
}

function press(target) {
  tickIfNeeded(target);
  if (!target.matches("select, textarea, input:not([type=checkbox])")) target.click();
  else {
    target.closest("details")?.setAttribute("open", "");
    target.focus();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = false));
    return;
  }
  const typing = event.target.matches("select, textarea, input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step && rows().length) move(step);
  else if (control(event.key) && !event.repeat) press(control(event.key));
  else return;
  event.preventDefault();
});
