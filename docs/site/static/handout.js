// Opens the fold-outs for printing, so that a handout has its answers, and closes them afterwards.

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("article details:not([open])");
  const setOpen = (open) => closed.forEach((foldOut) => (foldOut.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});
