const form = document.getElementById("filter");
const articles = [...document.querySelectorAll("article")].map((node) => ({ node, text: node.textContent.toLowerCase() }));

function applyFilter() {
  const kinds = new Set([...form.querySelectorAll(":checked")].map((box) => box.value));
  const words = document.getElementById("words").value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { node, text } of articles) {
    node.hidden = !kinds.has(node.dataset.kind) || !words.every((word) => text.includes(word));
    shown += node.hidden ? 0 : 1;
  }
  document.getElementById("shown").value = `${shown} of ${articles.length} shown`;
}

async function copyCommand(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

form.addEventListener("input", applyFilter);
form.addEventListener("submit", (event) => event.preventDefault());
for (const button of document.querySelectorAll(".command button")) {
  button.addEventListener("click", () => copyCommand(button));
}
applyFilter();
