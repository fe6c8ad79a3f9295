// Starts a deck. MathJax is loaded after this file, and reads its settings from here.

window.MathJax = {
  tex: { packages: { "[-]": ["noundefined"] } }, // a mistyped command is an error, not red text
  options: { enableMenu: false },
};

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 4,
  center: false,
  display: "flex",
  hash: true,
  slideNumber: "c/t",
  controls: false,
  transition: "none",
  scrollActivationWidth: null,
  plugins: [RevealNotes],
});

for (const explorer of document.querySelectorAll("live-explorer")) {
  // A slider keeps the arrow keys while it has the focus, and a clicker needs them back.
  explorer.addEventListener("pointerup", () => document.activeElement.blur());
  explorer.addEventListener("keydown", (event) => {
    if (!/^(Page|Escape| $)/.test(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    event.target.blur();
    if (event.key !== "Escape") event.key === "PageUp" ? Reveal.prev() : Reveal.next();
  });
}

for (const button of document.querySelectorAll(".poll button")) {
  button.addEventListener("click", () => {
    Reveal.nextFragment();
    button.blur(); // or the space bar would press it again
  });
}
