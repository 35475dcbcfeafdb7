// The pictures: the latest capture, and the passing one at the top.

function showPicture(title, url) {
  openSheet(title, html("img", { src: url, alt: title }));
}

function captureView(run) {
  if (run.passing !== null) {
    const url = run.pictures[run.passing];
    byId("passing").firstElementChild.src = url;
    byId("passing").addEventListener("click", () => showPicture("The passing picture", url));
  }
  const draw = onChange((capture) => {
    const url = run.pictures[capture?.picture];
    const absent = capture
      ? "This picture is missing from the run folder, or is damaged."
      : "No picture has been taken yet.";
    const frame = url
      ? html("button", { type: "button" }, html("img", { src: url, alt: capture.text }))
      : html("p", { class: "empty" }, absent);
    if (url) frame.addEventListener("click", () => showPicture(capture.text, url));
    byId("capture").replaceChildren(frame);
    byId("capture-text").replaceChildren(...(capture ? [tickLink(capture.tick), ` · ${capture.text}`] : []));
    const [tone, symbol, word] = capture?.passes ? ["good", "tick", "passes"] : ["warn", "cross", "too dark"];
    byId("capture-note").replaceChildren(
      capture ? html("span", { class: `badge ${tone}` }, icon(symbol), `${capture.shown} ${word}`) : "",
    );
  });
  return (tick) => draw(latest(run.captures, tick));
}
