const board = document.getElementById("leaderboard");

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const valueOf = (row) => row.cells[heading.cellIndex].dataset.value;
  const numberOf = (text) => Number(text.replace("inf", "Infinity"));
  const compare = heading.cellIndex
    ? (a, b) => numberOf(a) - numberOf(b)
    : (a, b) => a.localeCompare(b, "en", { numeric: true });
  const rows = [...board.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    return a && b ? sign * compare(a, b) : !a - !b; // a model with no score stays last
  });
  board.tBodies[0].append(...rows);
  board.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

for (const heading of board.tHead.rows[0].cells) {
  heading.addEventListener("click", () => sortBy(heading));
}

document.getElementById("degree")?.addEventListener("input", ({ target: slider }) => {
  for (const kind of ["polyline", "span"]) {
    document.querySelectorAll(`#explorer ${kind}.step`).forEach((step, at) => {
      step.classList.toggle("shown", at === slider.valueAsNumber);
    });
  }
  slider.setAttribute("aria-valuetext", document.querySelector("span.step.shown").textContent);
});

// For browsers that cannot open these by style.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach((section) => (section.open = true));
  addEventListener("afterprint", () => closed.forEach((one) => (one.open = false)), { once: true });
});
