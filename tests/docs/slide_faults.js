// Lists what is wrong with the current slide, in a window of 1280 by 720.
() => {
  const SMALLEST_TEXT = 24;
  const SMALLEST_LETTERING = 15; // in a figure, whose 10 points are 13.3 pixels in the notebook
  const slide = Reveal.getCurrentSlide();
  const faults = new Set();

  const style = getComputedStyle(slide);
  const right = 1280 - parseFloat(style.paddingRight) + 1;
  const bottom = 720 - parseFloat(style.paddingBottom) + 1;
  const checkEdges = (box) => {
    if (box.left < 0 || box.right > right) faults.add("too wide");
    if (box.top < 0 || box.bottom > bottom) faults.add("too tall");
  };

  for (const box of slide.querySelectorAll(":scope > *, .part, .explorer-panel, table, svg")) {
    checkEdges(box.getBoundingClientRect());
  }
  const texts = document.createTreeWalker(slide, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const holder = texts.currentNode.parentElement;
    if (!texts.currentNode.data.trim() || holder.closest(".notes, noscript, svg, math")) continue;
    const range = new Range();
    range.selectNode(texts.currentNode);
    checkEdges(range.getBoundingClientRect());
    if (parseFloat(getComputedStyle(holder).fontSize) < SMALLEST_TEXT) faults.add("small text");
  }
  for (const image of slide.querySelectorAll(".figure img")) {
    const width = Math.min(image.width, (image.height * image.naturalWidth) / image.naturalHeight);
    if ((13.3 * width) / image.dataset.width < SMALLEST_LETTERING) faults.add("small figure");
  }
  for (const sheet of slide.querySelectorAll(".explorer-sheet img")) {
    if (sheet.width < 0.9 * sheet.getAttribute("width")) faults.add("small explorer");
  }
  if (slide.querySelector("[data-mjx-error]") || /\\[([]|\$/.test(slide.innerText)) {
    faults.add("wrong maths");
  }
  if (!slide.querySelector(".notes").textContent.trim()) faults.add("no notes");
  return [...faults];
}
