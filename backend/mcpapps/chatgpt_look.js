// Gives the page of a ChatGPT App its theme and its default styles. It runs after prelude.js, and like it is
// served as one line, so a comment must have a line to itself.
(() => {
  const MAX_TEXTS = 40;
  const MAX_NODES = 1000;
  // Of brightness, from 0 to 1.
  const LEAST_CONTRAST = 0.2;
  const { openai } = window;
  const defaults = document.createElement("style");
  let scheme;

  // The styles are in a layer, so that any of the App's own wins.
  function setScheme(chosen) {
    scheme = chosen;
    defaults.textContent = `@layer dowser { :root { color-scheme: ${scheme}; font-family: system-ui, sans-serif } body { margin: 0 } }`;
  }

  function followTheme() {
    document.documentElement.dataset.theme = openai.theme;
    setScheme(openai.theme);
  }

  // A canvas reads a colour in any notation.
  let canvas;
  function paint(colour) {
    canvas ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
    return { brightness: (0.3 * red + 0.59 * green + 0.11 * blue) / 255, opaque: alpha > 127 };
  }

  function isIllegible(element) {
    const text = paint(getComputedStyle(element).color).brightness;
    for (let box = element; box; box = box.parentElement) {
      const style = getComputedStyle(box);
      if (style.backgroundImage !== "none") return false;
      const background = paint(style.backgroundColor);
      if (background.opaque) return Math.abs(text - background.brightness) < LEAST_CONTRAST;
    }
    return Math.abs(text - (scheme === "dark" ? 0.1 : 1)) < LEAST_CONTRAST;
  }

  function countIllegible() {
    const nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const texts = [];
    for (let seen = 0; seen < MAX_NODES && texts.length < MAX_TEXTS && nodes.nextNode(); seen++) {
      const { data, parentElement } = nodes.currentNode;
      if (data.trim() && parentElement.getClientRects().length > 0) texts.push(parentElement);
    }
    return texts.filter(isIllegible).length;
  }

  // Many Apps ignore the theme, and set a white background or a black text but not both. The light scheme
  // gives them the other: black text by default, and a white sheet behind.
  function keepLegible() {
    const illegible = countIllegible();
    if (illegible === 0) return;
    const before = scheme;
    setScheme(before === "dark" ? "light" : "dark");
    if (countIllegible() >= illegible) setScheme(before);
  }

  let checking = false;
  function checkSoon() {
    if (checking || openai.theme !== "dark" || !document.body) return;
    checking = true;
    requestAnimationFrame(() => {
      checking = false;
      if (openai.theme === "dark") keepLegible();
    });
  }

  followTheme();
  document.head.prepend(defaults);
  addEventListener("openai:set_globals", ({ detail }) => {
    if (detail?.globals?.theme) followTheme();
    checkSoon();
  });
  addEventListener("transitionend", checkSoon);
  addEventListener("DOMContentLoaded", () => {
    new MutationObserver(checkSoon).observe(document.body, { subtree: true, childList: true });
    checkSoon();
  });
})();
