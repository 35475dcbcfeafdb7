// The page's line to its server: news in, commands out.

const SILENCE_MS = 3000; // The server speaks at least once a second.
const RETRY_MS = 500;
const MOST_STREAMS = 4; // A browser opens six connections to a server. One must always be free for Stop.

// Gives `{ said }`, or `{ error, line }`. `isLost` is set if no answer came.
async function send(command, body = {}, patienceMs = 600_000) {
  try {
    const options = { method: "POST", body: JSON.stringify(body), signal: AbortSignal.timeout(patienceMs) };
    // Under the page's own policy, no-referrer, a browser may give the Origin as null. This one tells no path.
    const answer = await fetch(command, { ...options, referrerPolicy: "strict-origin" });
    const isJson = answer.headers.get("content-type") === "application/json";
    return isJson ? await answer.json() : { error: await answer.text() };
  } catch {
    return { error: text("unanswered"), isLost: true };
  }
}

// One stream, which begins with all that there is. It gives whether it heard anything, once it fails or is silent.
function listenOnce(take, lose, firstPatienceMs) {
  return new Promise((resolve) => {
    const stream = new EventSource("news");
    let hasHeard = false;
    const end = () => {
      clearTimeout(timer);
      stream.close();
      lose("live.lost");
      resolve(hasHeard);
    };
    let timer = setTimeout(end, firstPatienceMs);
    stream.addEventListener("error", end);
    stream.addEventListener("message", ({ data }) => {
      clearTimeout(timer);
      take(JSON.parse(data), !hasHeard);
      hasHeard = true;
      timer = setTimeout(end, SILENCE_MS);
    });
  });
}

// A long mission's first message may take a while on a slow line, so each try that hears nothing waits longer.
async function listen(take, lose) {
  let patienceMs = SILENCE_MS;
  const listenWith = async (lock) => {
    if (lock) patienceMs = (await listenOnce(take, lose, patienceMs)) ? SILENCE_MS : Math.min(2 * patienceMs, 60_000);
    return lock;
  };
  for (;;) {
    let slot = 0;
    while (slot < MOST_STREAMS && !(await navigator.locks.request(`news ${slot}`, { ifAvailable: true }, listenWith))) slot += 1;
    if (slot === MOST_STREAMS) lose("live.crowded");
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

let saidTimer = null;

// A line under the bar, for a few seconds. With no words it is cleared.
function say(words) {
  clearTimeout(saidTimer);
  Object.assign(byId("said"), { textContent: words ?? "", hidden: !words });
  saidTimer = setTimeout(() => (byId("said").hidden = true), 5000);
}

// Sends a command, and shows what came of it. A mistake goes in `place`, or else under the bar.
async function order(command, body, place) {
  const answer = await send(command, body);
  if (place) place.textContent = answer.error ?? "";
  say(answer.said ? text(answer.said) : !place && answer.error || null);
  return answer;
}
