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
  explorer.style.setProperty("--sliders", explorer.querySelectorAll("input").length);
  explorer.style.setProperty("--height", explorer.querySelector("img").getAttribute("height"));
  // A slider keeps the arrow keys while it has the focus, and a clicker needs them back.
  explorer.addEventListener("pointerup", () => document.activeElement.blur());
}

for (const button of document.querySelectorAll(".poll button")) {
  button.addEventListener("click", () => {
    Reveal.nextFragment();
    button.blur(); // or the space bar would press it again
  });
}
