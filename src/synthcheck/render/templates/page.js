// The page reads well without this script, which adds filters and opens what a link leads to.
function applyFilter(section) {
  const { tag, text } = section.querySelector("form").elements;
  const wanted = text.value.trim().toLowerCase();
  const items = [...section.querySelectorAll("[data-tags]")];
  for (const item of items) {
    const tagged = !tag.value || item.dataset.tags.split(" ").includes(tag.value);
    item.hidden = !tagged || !item.textContent.toLowerCase().includes(wanted);
  }
  const filtering = Boolean(tag.value || wanted);
  section.classList.toggle("filtering", filtering);
  for (const fold of section.querySelectorAll("details")) fold.open = filtering;
  section.querySelector(".nothing").hidden = items.some((item) => !item.hidden);
}

for (const section of document.querySelectorAll("[data-filtered]")) {
  const form = section.querySelector("form");
  form.hidden = false;
  form.addEventListener("input", () => applyFilter(section));
  form.addEventListener("submit", (event) => event.preventDefault());
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  const target = document.getElementById(link.getAttribute("href").slice(1));
  if (target.hidden) {
    const section = target.closest("[data-filtered]");
    section.querySelector("form").reset();
    applyFilter(section);
  }
  for (let fold = target; (fold = fold.closest("details")); fold = fold.parentElement) {
    fold.open = true;
  }
  // In a notebook's frame, following the link would load the notebook itself.
  if (window !== window.top) {
    event.preventDefault();
    target.scrollIntoView();
  }
});
