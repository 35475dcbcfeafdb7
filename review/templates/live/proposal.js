// The proposal that waits for the operator. An answer names the one that is on the screen.

const UNREAD_MS = 600; // A press that comes sooner was meant for what stood there before.

// Returns what shows a proposal, or none.
function proposalView(run, player) {
  let [shown, verdict, timer] = [null, null, null];
  const buttons = byId("proposal").querySelectorAll("button");
  const answer = (ruling, words = "") => order("answer", { proposal: shown, verdict: ruling, text: words }, byId("proposal-error"));

  function choose(chosen) {
    verdict = chosen;
    byId("ruling").hidden = false;
    byId("ruling-steps").hidden = verdict !== "edit";
    byId("ruling-label").textContent = text(`ask.${verdict}.about`);
    byId("ruling-send").textContent = text(`ask.${verdict}.send`);
    byId("ruling-text").focus();
  }

  byId("accept").addEventListener("click", () => answer("accept"));
  for (const id of ["edit", "reject"]) byId(id).addEventListener("click", () => choose(id));
  byId("proposal").addEventListener("submit", (event) => {
    event.preventDefault();
    answer(verdict, byId("ruling-text").value);
  });

  return (proposal) => {
    byId("proposal").hidden = !proposal;
    if (!proposal || proposal.key === shown) return;
    shown = proposal.key;
    const { rehearsals, choice } = run.decisions.at(-1);
    byId("proposal-plan").textContent = proposal.plan.trimEnd();
    byId("proposal-foreseen").textContent = rehearsals.length ? rehearsalText(rehearsals.at(-1)) : "";
    const checks = choice.checks.map((check) => html("code", { class: "badge" }, check));
    byId("proposal-checks").replaceChildren(...(checks.length ? [text("checks.planner"), ...checks] : []));
    byId("ruling-steps").replaceChildren(...proposal.steps.map((step) => html("li", {}, html("code", {}, step))));
    byId("ruling").hidden = true;
    byId("ruling-text").value = byId("proposal-error").textContent = "";
    for (const button of buttons) button.disabled = true;
    clearTimeout(timer);
    timer = setTimeout(() => buttons.forEach((button) => (button.disabled = false)), UNREAD_MS);
    player.seek(run.lastTick);
    byId("zoom-fit").click();
    byId("proposal").scrollIntoView({ block: "nearest" });
  };
}
