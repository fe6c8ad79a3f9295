// Fits each displayed equation to a narrow screen. MathJax 3 cannot break lines, so this groups
// what it has typeset into clauses, which end at a \qquad, and those into runs, which start at a
// relation such as =. The style sheet wraps between them, and shrinks a run that is still too wide.

(() => {
  const RELATIONS = ".mjx-c3D, .mjx-c2248, .mjx-c3E, .mjx-c3C, .mjx-c2190"; // = ≈ > < ←
  const SHORTEST_LINE = 2.5; // in em: a lone symbol stays with its relation
  const isWideSpace = (term) => term?.querySelector("mjx-mspace")?.style.width === "2em";
  const isRelation = (term) => term.localName === "mjx-mo" && term.querySelector(RELATIONS);

  function addGroup(parent, className) {
    return parent.appendChild(Object.assign(document.createElement("span"), { className }));
  }

  function makeBreakable(equation) {
    const em = parseFloat(getComputedStyle(equation).fontSize);
    let clause, run, before;
    for (const term of [...equation.children]) {
      const startsClause = !clause || isWideSpace(before);
      if (startsClause) clause = addGroup(equation, "clause");
      if (startsClause || (isRelation(term) && run.offsetWidth > SHORTEST_LINE * em)) {
        run = addGroup(clause, "run");
      }
      run.append(term);
      before = term;
    }
    const widths = [...equation.querySelectorAll(".run")].map((run) => run.offsetWidth + 1);
    equation.style.setProperty("--widest-run", Math.max(...widths) / em);
  }

  addEventListener("load", async () => {
    await MathJax.startup.promise;
    document.querySelectorAll("mjx-container[display] > mjx-math").forEach(makeBreakable);
  });
})();
