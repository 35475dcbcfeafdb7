// The form for a new mission. A plan is checked as it is typed, and what was typed outlasts a reload.

const CHECK_DELAY_MS = 400;

function keepDrafts() {
  for (const field of document.querySelectorAll("[data-kept]")) {
    const [key, property] = [`curiosity_bt.${field.id}`, field.type === "radio" ? "checked" : "value"];
    withStorage(() => (field[property] = JSON.parse(sessionStorage.getItem(key)) ?? field[property]));
    addEventListener("pagehide", () => withStorage(() => sessionStorage.setItem(key, JSON.stringify(field[property]))));
  }
}

function missionForm() {
  const plan = byId("plan-text");
  let [timer, edits] = [null, 0];
  const wanted = () => ({
    checks: byId("checks-text").value,
    ...(byId("by-plan").checked ? { plan: plan.value } : { goal: byId("goal-text").value }),
  });

  function show({ error, line } = {}) {
    const isPlan = byId("by-plan").checked;
    byId("goal-field").hidden = isPlan;
    for (const id of ["plan-field", "rehearse", "steps-help"]) byId(id).hidden = !isPlan;
    const numbers = plan.value.split("\n").map((_, index) => html("li", index + 1 === line ? { class: "wrong" } : {}, `${index + 1}`));
    byId("gutter").replaceChildren(...numbers.slice(0, 2000));
    plan.rows = clamp(numbers.length + 1, 5, 16);
    byId("gutter").scrollTop = plan.scrollTop;
    byId("order-error").textContent = error ?? "";
  }

  // An answer about a text that has changed since is dropped.
  async function ask(command) {
    clearTimeout(timer);
    const before = edits;
    const answer = await send(command, wanted());
    if (before === edits) show(answer);
    if (command !== "check") say(answer.said ? text(answer.said) : before !== edits && answer.error || null);
  }

  function edited() {
    edits += 1;
    show();
    clearTimeout(timer);
    if (byId("by-plan").checked && plan.value.trim()) timer = setTimeout(() => ask("check"), CHECK_DELAY_MS);
  }

  byId("order").addEventListener("input", edited);
  plan.addEventListener("scroll", () => (byId("gutter").scrollTop = plan.scrollTop));
  byId("order").addEventListener("submit", (event) => {
    event.preventDefault();
    ask("start");
  });
  byId("rehearse").addEventListener("click", () => {
    say(text("said.rehearsing"));
    ask("rehearse");
  });
  edited();
}

function hintForm() {
  byId("steer").addEventListener("submit", async (event) => {
    event.preventDefault();
    const words = byId("hint").value;
    const { error } = await order("hint", { text: words }, byId("hint-error"));
    if (!error && byId("hint").value === words) byId("hint").value = "";
  });
}

function namePlace({ detail }) {
  const [x, y] = [detail.x, detail.y].map((metres) => Math.round(10 * metres) / 10 + 0);
  const form = document.importNode(byId("naming").content.firstElementChild, true);
  for (const element of form.querySelectorAll("[data-text]")) element.textContent = text(element.dataset.text);
  form.querySelector("pre")?.append(`places:\n  NAME: {x_m: ${x}, y_m: ${y}}`);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { error } = await order("mark", { text: form.elements.place.value, x_m: x, y_m: y }, form.querySelector(".mistake"));
    if (!error) byId("sheet").close();
  });
  openSheet(text("mark.title", { x, y }), form);
  form.elements.place?.focus();
}
