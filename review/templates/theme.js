// Light or dark. The page follows the system until the reader chooses.

function toggleTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
}

document.getElementById("theme").addEventListener("click", toggleTheme);
