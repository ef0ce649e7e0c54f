// The page reads well without this script, which adds filters and keeps the reader's place.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const folds = all("details");
const forms = all("form.filters");
const back = document.querySelector(".back");
// A notebook shows the page in a frame, which must leave the notebook's address and history alone.
const framed = window !== window.top;
const trail = [];

const namesOf = (item) => (item.names ??= JSON.parse(item.dataset.names.toLowerCase()));
const isFiltering = (form) => Boolean(form.text.value.trim() || form.tag.value);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function wordsOf(item) {
  const heading = item.closest(".problem")?.querySelector(".headline b").textContent ?? "";
  return (item.words ??= `${heading} ${item.textContent} ${namesOf(item)}`.toLowerCase());
}

// The name of a table or column finds just what is about it. Other text is looked for anywhere.
function applyFilter(form) {
  const report = form.closest("[data-report]");
  const [text, tag] = [form.text.value.trim().toLowerCase(), form.tag.value];
  const items = all("[data-names]", report);
  const isName = items.some((item) => namesOf(item).includes(text));
  const counts = new Map([["finding", 0]]);
  for (const item of items) {
    const { tags, kind, count = 1 } = item.dataset;
    const found = !text || (isName ? namesOf(item) : wordsOf(item)).includes(text);
    const matches = found && (!tag || tags.split(" ").includes(tag));
    item.classList.toggle("unmatched", !matches);
    if (matches && kind) counts.set(kind, (counts.get(kind) ?? 0) + Number(count));
  }
  const filtering = isFiltering(form);
  for (const holder of all("[data-holder]", report)) {
    const holds = holder.querySelector("[data-names]:not(.unmatched)");
    holder.classList.toggle("unmatched", filtering && !holds);
  }
  const line = report.querySelector(".matches");
  const parts = [...counts].map(([kind, count]) => counted(count, kind));
  const unlisted = report.querySelector(".unlisted") ? " The JSON result has more findings." : "";
  line.textContent = `Matching: ${parts.join(", ")}.${unlisted}`;
  line.hidden = !filtering;
}

function filterChanged(form) {
  applyFilter(form);
  for (const holder of all("[data-holder]", form.closest("[data-report]"))) {
    holder.open = isFiltering(form) || holder.openAtFirst;
  }
}

function currentState() {
  return {
    filters: forms.map((form) => [form.text.value, form.tag.value]),
    open: folds.map((fold) => fold.open),
    top: scrollY,
    followed: !back.hidden,
  };
}

function restore(state) {
  forms.forEach((form, at) => {
    [form.text.value, form.tag.value] = state.filters[at];
    applyFilter(form);
  });
  folds.forEach((fold, at) => (fold.open = state.open[at]));
  back.hidden = !state.followed;
  scrollTo(0, state.top);
}

function remember() {
  if (!framed) history.replaceState(currentState(), "");
}

function reveal(target) {
  if (target.closest(".unmatched")) {
    const form = target.closest("[data-report]").querySelector("form");
    form.reset();
    filterChanged(form);
  }
  for (let fold = target; (fold = fold?.closest("details")); fold = fold.parentElement) {
    fold.open = true;
  }
  target.scrollIntoView();
}

function arrive() {
  const target = document.getElementById(location.hash.slice(1));
  if (history.state?.open?.length === folds.length) restore(history.state);
  else if (target) reveal(target);
}

for (const fold of folds) fold.openAtFirst = fold.open;

for (const form of forms) {
  form.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => filterChanged(form));
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  const target = document.getElementById(link.getAttribute("href").slice(1));
  if (framed) {
    event.preventDefault();
    trail.push(currentState());
  }
  remember();
  if ("search" in link.dataset) {
    const form = target.querySelector("form");
    [form.text.value, form.tag.value] = [link.dataset.search, ""];
    filterChanged(form);
  }
  reveal(target);
  back.hidden = !framed && link.hash === location.hash && back.hidden;
});

back.addEventListener("click", () => (framed ? restore(trail.pop()) : history.back()));

// Browsers limit how often the state may be written, so it waits for a pause.
let pause;
for (const type of ["input", "toggle", "scroll"]) {
  const later = () => {
    clearTimeout(pause);
    pause = setTimeout(remember, 100);
  };
  addEventListener(type, later, true);
}
addEventListener("beforeunload", remember);

if (!framed) {
  history.scrollRestoration = "manual";
  addEventListener("pageshow", arrive);
  addEventListener("popstate", arrive);
}

let beforePrint;
addEventListener("beforeprint", () => {
  beforePrint = folds.map((fold) => fold.open);
  for (const fold of folds) fold.open = true;
});
addEventListener("afterprint", () => folds.forEach((fold, at) => (fold.open = beforePrint[at])));
