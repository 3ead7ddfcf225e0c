// What every page's script needs. Text only ever enters the page as text nodes.
"use strict";

document.documentElement.classList.add("js");
const ROOT = document.documentElement.dataset.root;

function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

const byId = (id) => document.getElementById(id);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const span = (names) => (names.length > 1 ? `${names[0]} to ${names.at(-1)}` : names[0]);
const prose = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));
const copyable = (text) =>
  el("div", { class: "copy" }, el("code", {}, text), el("button", { type: "button", "data-copy": "" }, "Copy"));

// Split into runs of neighbours whose keys are equal.
function grouped(items, key) {
  const runs = [];
  let last;
  for (const item of items) {
    const current = key(item);
    if (runs.length && current === last) runs.at(-1).push(item);
    else runs.push([item]);
    last = current;
  }
  return runs;
}

// Keep the page's state in its address, so that it can be shared.
function remember(pairs) {
  const query = new URLSearchParams(pairs.filter(([, value]) => value)).toString();
  history.replaceState(null, "", location.pathname + (query && `?${query}`) + location.hash);
}

function restore(form) {
  for (const [name, value] of new URLSearchParams(location.search)) {
    const field = form.elements.namedItem(name);
    if (field?.type === "checkbox") field.checked = true;
    else if (field && (!field.options || [...field.options].some((option) => option.value === value))) field.value = value;
  }
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const code = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    target.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code);
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
