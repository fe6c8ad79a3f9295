const $ = (id) => document.getElementById(id);
const boxes = [...document.querySelectorAll("[type=checkbox]")];
const FIELDS = ["written", "override", "comment"], LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
let place = 0, attempt, heldPlace = 0, namesShown = false, unsaved = {}, saving = null;

const chosen = (student) => student.attempts.filter((a) => a.cells.choose);
const counted = (student) => chosen(student).at(-1) ?? student.attempts.at(-1);
const undecided = (student) => chosen(student).length > 1 || (student.question && !chosen(student).length);
const number = (cell) => (/^(\d+[.,]?\d*|[.,]\d+)$/.test(cell) ? Number(cell.replace(",", ".")) : NaN);
const isLeft = (student) => undecided(student) || isNaN(total(counted(student)));

const isOutdated = (cell) => cell.startsWith("was "); // given under an earlier marking guide
const names = (cell) => cell.match(/[^\s,;]+/g) ?? [];
// true or false if the instructor has passed or failed this exercise
const decision = ({ cells }, name) => (names(cells.fail_exercises).includes(name) ? false : names(cells.pass_exercises).includes(name) || undefined);

function score(attempt) {
  const points = Object.entries(attempt.marks).map(([name, [graded, worth]]) => (decision(attempt, name) === undefined ? graded ?? NaN : decision(attempt, name) * worth));
  return points.length ? points.reduce((sum, each) => sum + each) : attempt.has_score ? 0 : NaN;
}

function total(attempt) {
  const { cells, maximum } = attempt;
  const written = writtenPoints || cells.written ? number(cells.written) : 0, override = number(cells.override);
  if ((cells.written && !(written <= writtenPoints)) || override > maximum) return NaN;
  return cells.override ? override : score(attempt) + written;
}

function show(index, which = counted(students[index])) {
  [place, attempt] = [index, which];
  heldPlace = Math.max(0, attempt.held.findIndex(({ name }) => decision(attempt, name) === undefined));
  scrollTo(0, 0);
  // The server has made this markup safe, and the page's policy lets nothing in it run or load.
  $("answer").innerHTML = attempt.answer || (attempt.pictures.length || !writtenPoints ? "" : "<p class=quiet>No written answer.</p>");
  for (const src of attempt.pictures) $("answer").append(Object.assign(new Image(), { src, alt: "A pasted picture" }));
  if (attempt.elsewhere) $("answer").insertAdjacentHTML("beforeend", `<details><summary>Written higher up in the notebook</summary>${attempt.elsewhere}</details>`);
  refresh();
}

// An exercise that the grader left to the instructor: its code, and what each run made of it.
function showHeld() {
  const held = attempt.held[heldPlace];
  $("held").hidden = !held;
  if (!held) return;
  const { name, shown, here } = held, passes = decision(attempt, name);
  const listing = (cells) => cells.map(([n, source]) => `# Cell ${n}\n${source}`).join("\n\n");
  const state = (name) => ({ true: "points given", false: "points refused", undefined: "to decide" })[decision(attempt, name)];
  $("held-name").textContent = `${name} (${attempt.marks[name][1]} points): ${state(name)}`;
  $("held-others").textContent = attempt.held.filter((other) => other !== held).map((other) => `${other.name}: ${state(other.name)}.`).join(" ");
  $("held-shown").textContent = shown ? "passed" : "no pass is stored";
  $("held-here").textContent = `${here.status === "passed" ? "passed" : "did not pass"}. ${here.hint}`;
  $("held-code").textContent = listing(attempt.code.filter(([, source]) => source.replace(/\bcheck[.\w]*\(.*?\)/g, "").includes(name))) || "No cell defines it.";
  $("held-problems").textContent = [here.example, ...attempt.problems].join("\n").trim();
  $("held-all").textContent = listing(attempt.code);
  $("held").className = passes === undefined ? "alert" : "decided";
}

function decide(passes) {
  if (!attempt.held.length) return;
  const { name } = attempt.held[heldPlace];
  const cell = (title, has) => [...names(attempt.cells[title]).filter((other) => other !== name), ...(has ? [name] : [])].join(" ");
  heldPlace = (heldPlace + 1) % attempt.held.length;
  change({ pass_exercises: cell("pass_exercises", passes), fail_exercises: cell("fail_exercises", !passes) });
}

function refresh() {
  const student = students[place], { cells } = attempt, sum = total(attempt);
  $("place").textContent = `${place + 1} of ${students.length}`;
  $("left").textContent = `${students.filter(isLeft).length} left`;
  $("name").textContent = namesShown || student.question ? student.name : "";
  $("status").textContent = `Exercises: ${isNaN(score(attempt)) ? "no score" : score(attempt)} (${attempt.status}) ${namesShown || student.question ? attempt.file : ""}`;
  showHeld();
  $("total").textContent = isNaN(sum) ? "No total yet" : `${+sum.toFixed(2)} of ${attempt.maximum} in all`;
  $("notice").textContent = notices(student).filter(Boolean).join(" ");
  $("attempts").hidden = student.attempts.length < 2 && !student.question;
  for (const field of FIELDS) if (document.activeElement !== $(field)) $(field).value = cells[field];
  // Ticks that do not add up to the points were overtaken by a typed number.
  boxes.forEach((box, n) => (box.checked = !isOutdated(cells.ticks) && cells.ticks.toUpperCase().includes(LETTERS[n])));
  if (ticked() !== number(cells.written)) for (const box of boxes) box.checked = false;
  const lines = students.flatMap((s) => s.attempts.flatMap((a) => a.cells.comment.split("\n")));
  if (document.activeElement !== $("reuse")) $("reuse").replaceChildren(...[...new Set(lines)].filter(Boolean).sort().map((line) => new Option(line)));
}

function notices(student) {
  const { attempts } = student, { cells } = attempt;
  const marked = attempts.findLast((a) => a !== attempt && (a.cells.written || a.cells.override));
  const counts = attempt === counted(student) ? "counts" : "does not count";
  return [
    student.warning,
    attempts.length > 1 && `Attempt ${attempts.indexOf(attempt) + 1} of ${attempts.length}.`,
    undecided(student) ? student.question || "Several attempts are chosen. Choose one." : attempts.length > 1 && `It ${counts}.`,
    marked && `On attempt ${attempts.indexOf(marked) + 1} you gave ${marked.cells.override ? `a total of ${marked.cells.override}` : `the written answer ${marked.cells.written} of ${writtenPoints}`}.`,
    marked && `That attempt has ${marked.answer === attempt.answer ? "the same" : "a different"} written answer.`,
    !Object.keys(attempt.marks).length && !attempt.has_score && "This file could not be graded, so the total needs an override.",
    isOutdated(cells.written) && `The marking guide has changed since the written mark ${cells.written}. ${writtenPoints ? "Mark it again." : "Press X to remove it."}`,
    isOutdated(cells.override) && `The points or the marking guide have changed since the override ${cells.override}. Type it again, or empty its box.`,
    cells.written && !(number(cells.written) <= writtenPoints) && `Written points run from 0 to ${writtenPoints}.`,
    cells.override && !(number(cells.override) <= attempt.maximum) && `A total runs from 0 to ${attempt.maximum}.`,
  ];
}

function change(cells, target = attempt) {
  const pairs = (unsaved[target.token] ??= {}); // each cell as [saved, wanted]
  for (const title in cells) pairs[title] = [pairs[title]?.[0] ?? target.cells[title], cells[title]];
  Object.assign(target.cells, cells);
  $("report").textContent = "";
  $("saved").textContent = "Saving";
  saving ??= save();
  refresh();
}

// One request at a time, so that the last step wins. What fails is sent again until it is saved.
async function save() {
  while (Object.keys(unsaved).length) {
    const sent = unsaved;
    unsaved = {};
    const reply = await ask("PATCH", JSON.stringify(sent));
    if (reply !== null) {
      catchUp(JSON.parse(reply));
      continue;
    }
    for (const token in sent) {
      const pairs = (unsaved[token] ??= {});
      for (const title in sent[token]) pairs[title] = [sent[token][title][0], (pairs[title] ?? sent[token][title])[1]];
    }
    $("saved").textContent = "NOT SAVED. Trying again";
    await new Promise((wake) => setTimeout(wake, 1000));
  }
  $("saved").textContent = "Saved";
  saving = null;
}

function catchUp(reply) {
  if (reply.files !== files) $("stale").textContent = "New work has been graded. Load this page again.";
  students.forEach((student, n) => {
    for (const changed of student.attempts.filter((a) => a.token in reply.newer)) {
      changed.cells = reply.newer[changed.token];
      delete unsaved[changed.token];
      $("overtaken").textContent = `Answer ${n + 1} was marked in another window or a spreadsheet. That has replaced your last step on it.`;
      // The focus stays, or the rest of a comment would be taken for commands.
      if (changed === attempt) for (const field of FIELDS) $(field).value = changed.cells[field];
    }
  });
  refresh();
}

async function ask(method, body) {
  const reply = await fetch("", { method, body }).catch(() => null);
  const text = reply ? await reply.text() : "gbcourse mark has stopped. Start it again, and redo the steps since.";
  $("error").textContent = reply?.ok ? "" : text;
  return reply?.ok ? text : null;
}

const ticked = () => +boxes.reduce((sum, box) => sum + box.checked * box.value, 0).toFixed(6);
const ticks = (test) => boxes.map((box, n) => (test(box) ? LETTERS[n] : "")).join("");
const step = (by) => show((place + by + students.length) % students.length);
const focus = (id) => ($(id).focus(), id === "comment" || $(id).select());

function nextToMark() {
  const found = students.findIndex((_, n) => isLeft(students[(place + 1 + n) % students.length]));
  found < 0 ? KEYS.w() : step(1 + found);
}

function reuse() {
  if (!$("reuse").value) return;
  const comment = `${attempt.cells.comment}\n${$("reuse").value}`.trim();
  $("reuse").blur();
  change({ comment });
}

const KEYS = {
  enter: nextToMark,
  arrowleft: () => step(-1),
  arrowright: () => step(1),
  0: () => change({ written: "0", ticks: "" }),
  f: () => change({ written: `${writtenPoints}`, ticks: ticks(() => true) }),
  x: () => change({ written: "", ticks: "" }),
  p: () => focus("written"),
  o: () => focus("override"),
  c: () => focus("comment"),
  r: () => ($("reuse").focus(), ($("reuse").selectedIndex = 0)),
  n: () => ((namesShown = !namesShown), refresh()),
  a: ({ attempts } = students[place]) => show(place, attempts.at(attempts.indexOf(attempt) - 1)),
  "+": () => decide(true),
  "=": () => decide(true), // the same key, without Shift
  "-": () => decide(false),
  u: () => !$("attempts").hidden && students[place].attempts.forEach((a) => change({ choose: a === attempt ? "x" : "" }, a)),
  w: async () => (await saving, ($("report").textContent = (await ask("POST")) ?? "")),
};
boxes.forEach((box, n) => {
  box.onchange = () => change({ written: `${ticked()}`, ticks: ticks((b) => b.checked) });
  KEYS[n + 1] = () => box.click();
});
for (const field of FIELDS) $(field).oninput = () => change({ [field]: $(field).value.trim() });
// A clicked button lets go of the keyboard, so that Enter still means "next".
for (const button of document.querySelectorAll("button")) button.onclick = (event) => (event.detail && button.blur(), KEYS[button.dataset.key]());
$("reuse").onclick = reuse;
onbeforeunload = (event) => (saving ? event.preventDefault() : undefined);

onkeydown = (event) => {
  const { key, target } = event, isEnter = key === "Enter";
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape" || (isEnter && target.matches("[type=text]"))) target.blur();
  else if (isEnter && target === $("reuse")) reuse();
  else if (target.matches("[type=text], textarea, select") || (isEnter && target.matches("a, button, summary"))) return;
  else if (key.toLowerCase() in KEYS) KEYS[key.toLowerCase()]();
  else return;
  event.preventDefault();
};

if (students.length) show(Math.max(0, students.findIndex(isLeft)));
else $("left").textContent = "Nobody has handed this in";
