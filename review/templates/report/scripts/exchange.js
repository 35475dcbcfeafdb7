// What a model was sent in one decision, and what it replied, request by request.

function usageText(requests) {
  const sum = (name) => requests.reduce((total, request) => total + request[name], 0);
  const parts = [
    requests.findLast(({ model }) => model)?.model,
    sum("count") > 1 && text("usage.requests", { count: sum("count") }),
    sum("tokens") && text("usage.tokens", { count: grouped(sum("tokens")) }),
    sum("seconds") && `${sum("seconds").toFixed(2)} s`,
  ];
  return parts.filter(Boolean).join(", ");
}

function drawRequest(request, index) {
  const part = (key, content) => (content ? [html("h4", {}, text(key)), html("pre", {}, content)] : []);
  const title = text("exchange.request", { number: index + 1 });
  return html(
    "section",
    { class: "request" },
    html("h3", {}, title, html("span", { class: "aside" }, usageText([request]))),
    ...part("exchange.prompt", request.prompt || text("exchange.lost")),
    ...part("exchange.pictures", request.pictures.join("\n")),
    ...part("exchange.follow_up", request.followUp),
    ...part("exchange.reply", request.reply === null ? "" : request.reply || text("exchange.empty")),
    request.trouble && html("p", { class: "bad" }, icon("error"), " ", request.trouble),
  );
}

function showExchange(run, decision) {
  if (!decision?.requests.length) return;
  const prompt = run.prompts.findLast(({ from }) => from <= decision.number)?.text;
  const system = [html("summary", {}, text("exchange.system")), html("pre", {}, prompt || text("exchange.lost"))];
  openSheet(text("exchange.title", decision), html("details", {}, ...system), ...decision.requests.map(drawRequest));
}
