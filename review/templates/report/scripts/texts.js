// The page's own words. It opens in the goal's language, unless the address names the other.

const LANGUAGES = ["en", "ja"];
const recorded = JSON.parse(byId("run").textContent);
const goalLanguage = document.documentElement.lang;
const wantedLanguage = (otherwise = language) => /\blang=(en|ja)\b/.exec(location.hash)?.[1] ?? otherwise;
const language = wantedLanguage(goalLanguage);

// A key with ".one" after it is used where `count` is 1.
function text(key, values = {}) {
  const texts = (values.count === 1 && recorded.texts[`${key}.one`]) || recorded.texts[key];
  return texts[LANGUAGES.indexOf(language)].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

function addressOf(tick, wanted = language) {
  return `#tick=${tick}${wanted === goalLanguage ? "" : `&lang=${wanted}`}`;
}

function tickLink(tick, key = "tick.at") {
  return html("a", { href: addressOf(tick) }, text(key, { tick: grouped(tick) }));
}

// Every view is drawn anew in the other language, at the same tick.
function switchLanguage(tick) {
  history.replaceState(null, "", addressOf(tick, language === "en" ? "ja" : "en"));
  location.reload();
}

if (language !== goalLanguage) {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-text]"))
    element.textContent = text(element.dataset.text, JSON.parse(element.dataset.values ?? "{}"));
  for (const element of document.querySelectorAll("[data-label]"))
    for (const name of ["title", "aria-label"]) element.setAttribute(name, text(element.dataset.label));
}
