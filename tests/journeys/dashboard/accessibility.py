from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 360, "height": 740}
# Three quarters of an em for each letter on any system. Verdana and DejaVu Sans average under 0.6.
# `monospace` alone would also make a browser shrink the text.
WIDE_FONT = "* { font-family: monospace, serif !important; letter-spacing: 0.15em !important; }"

# Lists what sticks out of the window or of its card, with every menu and fold open. A part that scrolls may be wider.
_OVERFLOWING = """css => {
  const sheet = new CSSStyleSheet();  // which, unlike a style element, the content security policy allows
  sheet.replaceSync(css);
  document.adoptedStyleSheets = [sheet];
  const closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((details) => (details.open = true));
  const scrolls = (part) => part && (getComputedStyle(part).overflowX != "visible" || scrolls(part.parentElement));
  const found = [...document.querySelectorAll("body *:not(svg *)")].filter((part) => {
    const box = part.getBoundingClientRect(), card = part.parentElement.closest(".card, body").getBoundingClientRect();
    return box.width > 1 && !scrolls(part.parentElement) && (box.left < card.left - 1 || box.right > card.right + 1);
  });
  if (document.documentElement.scrollWidth > innerWidth) found.push(document.body);
  closed.forEach((details) => (details.open = false));
  document.adoptedStyleSheets = [];
  return found.slice(0, 3).map((part) => part.outerHTML.slice(0, 120));
}"""


def check_accessibility(page):
    """Runs all of axe-core's default rules, and checks that the page fits its window, and a phone in a wide font."""
    page.wait_for_load_state()
    results = Axe().run(page)
    assert not results.violations_count, f"{page.url}\n{results.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    window = page.viewport_size
    page.set_viewport_size(PHONE)
    assert not (overflowing := page.evaluate(_OVERFLOWING, WIDE_FONT)), f"{page.url}: {overflowing}"
    page.set_viewport_size(window)
