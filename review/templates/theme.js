// Light or dark. The page follows the system until the reader chooses, and then remembers the choice.

const THEME_KEY = "curiosity_bt.theme";

// A browser may forbid storage. The choice then lasts until the page is closed.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function toggleTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, root.dataset.theme));
}

const storedTheme = withStorage((storage) => storage.getItem(THEME_KEY));
if (storedTheme) document.documentElement.dataset.theme = storedTheme;
document.getElementById("theme").addEventListener("click", toggleTheme);
