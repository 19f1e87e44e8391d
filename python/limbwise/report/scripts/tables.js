// Whatever has data-time moves the cursor there when chosen. Rows light up while it is in them.

// A browser takes what lies under the sticky player, or a table's titles, to be in view.
function uncover(element) {
  const box = element.closest(".table.long");
  const stage = document.querySelector(".stage");
  const hiddenBy = (cover) => cover.getBoundingClientRect().bottom + 8 - element.getBoundingClientRect().top;
  if (box) box.scrollTop -= Math.max(hiddenBy(box.querySelector("th")), 0);
  const isAbove = stage.getBoundingClientRect().right > element.getBoundingClientRect().left;
  if (isAbove) scrollBy(0, -Math.max(hiddenBy(stage), 0));
}

function startTables(cursor) {
  function choose(event) {
    const chosen = event.target.closest("[data-time]");
    if (!chosen) return;
    cursor.play(false);
    cursor.seek(+chosen.dataset.time);
    if (cursor.time < chosen.dataset.start - SLACK) cursor.step(1);
    // In a long recording, a repetition would be too thin to see.
    const length = Math.max(chosen.dataset.end - chosen.dataset.start || 0, 2);
    if (length < cursor.span / 50) cursor.zoomTo(10 * length);
  }
  document.addEventListener("click", choose);
  document.addEventListener("keydown", (event) => event.key === "Enter" && choose(event));
  document.querySelector("main").addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) requestAnimationFrame(() => uncover(target));
  });

  for (const table of all("table")) {
    const rowAt = finderOf(stretchesOf(all("tr[data-start]", table)));
    let lit = null;
    cursor.follow((time) => {
      const row = rowAt(time)?.element;
      if (row === lit) return;
      lit?.classList.remove("current");
      row?.classList.add("current");
      lit = row;
    });
  }
}
