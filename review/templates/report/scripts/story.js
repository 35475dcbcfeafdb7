// Marks the line of the story that the chosen tick has reached.

function storyView() {
  const lines = [...byId("story").querySelectorAll("a")];
  const tickOf = (line) => Number(line.firstChild.textContent);
  let marked = null;
  const mark = onChange((line) => {
    marked?.removeAttribute("aria-current");
    line?.setAttribute("aria-current", "step");
    marked = line;
  });
  return (tick) => mark(lines[lastUpTo(lines, tick, tickOf)]);
}
