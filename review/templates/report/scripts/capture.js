// The pictures: the latest capture, and the passing one at the top.

function showPicture(title, url) {
  openSheet(title, html("img", { src: url, alt: title }));
}

function captureView(run) {
  if (byId("passing")) {
    const url = run.pictures[recorded.passing];
    byId("passing").firstElementChild.src = url;
    byId("passing").addEventListener("click", () => showPicture(text("passing"), url));
  }
  const draw = onChange((capture) => {
    const url = run.pictures[capture?.picture];
    const absent = text(capture ? "capture.missing" : "capture.none");
    const frame = url
      ? html("button", { type: "button" }, html("img", { src: url, alt: capture.text }))
      : html("p", { class: "empty" }, absent);
    if (url) frame.addEventListener("click", () => showPicture(capture.text, url));
    byId("capture").replaceChildren(frame);
    byId("capture-text").replaceChildren(...(capture ? [tickLink(capture.tick), ` · ${capture.text}`] : []));
    const [tone, symbol, key] = capture?.passes ? ["good", "tick", "capture.passes"] : ["warn", "cross", "capture.dark"];
    byId("capture-note").replaceChildren(
      capture ? html("span", { class: `badge ${tone}` }, icon(symbol), text(key, { score: capture.shown })) : "",
    );
  });
  return (tick) => draw(latest(run.captures, tick));
}
