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
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const fill = (node, ...children) => node.replaceChildren(...children.flat(Infinity).filter(Boolean));
const byId = (id) => document.getElementById(id);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const span = (names) => (names.length > 1 ? `${names[0]} to ${names.at(-1)}` : names[0]);
const withCode = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));
const prose = (text) =>
  text
    .split(/(\(seen (?:in|with) [^()]+\))/)
    .map((part, index) => (index % 2 ? el("span", { class: "seen" }, withCode(part)) : withCode(part)));
const link = (href, ...children) => el("a", { href }, children);
const level = (name, text = name) => el("span", { class: `level ${name}` }, text);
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

// The page's state is in its address, so that it can be shared. Typed text goes after the #, which no server sees.
function asked() {
  const fragment = location.hash.startsWith("#q=") ? location.hash.slice(1) : "";
  return new URLSearchParams(`${fragment}&${location.search.slice(1)}`);
}

function remember(pairs) {
  const filled = pairs.filter(([, value]) => value);
  const [query, typed] = [false, true].map(
    (isTyped) => `${new URLSearchParams(filled.filter(([name]) => (name === "q") === isTyped))}`,
  );
  const anchor = location.hash.startsWith("#q=") ? "" : location.hash;
  history.replaceState(history.state, "", location.pathname + (query && `?${query}`) + (typed ? `#${typed}` : anchor));
}

// Every field gets its value from the address, or else is emptied.
function restore(form) {
  for (const field of [...form.elements].filter(({ name }) => name)) {
    const value = asked().get(field.name) ?? "";
    if (field.type === "checkbox") field.checked = asked().has(field.name);
    else field.value = !field.options || [...field.options].some((option) => option.value === value) ? value : "";
  }
}

// Now, and whenever Back, Forward or a pasted address changes the state without loading the page.
function followTheAddress(show) {
  addEventListener("popstate", () => show());
  show();
}

// A link within the page must not take the place of the text after the #.
document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href^='#']");
  const target = anchor && location.hash.startsWith("#q=") && byId(anchor.hash.slice(1));
  if (!target) return;
  event.preventDefault();
  target.tabIndex = -1;
  target.scrollIntoView();
  target.focus({ preventScroll: true });
});

// Its content is made only when it is opened: a long range has thousands of small changes.
function foldOut(summary, content, attributes = { class: "fold-out" }) {
  const toggle = ({ target }) => target.children.length === 1 && target.append(...[content()].flat());
  return el("details", { ...attributes, toggle }, el("summary", {}, summary));
}

// An address holds only so much, so a longer log goes to the search page through this tab's storage.
const LONGEST_IN_AN_ADDRESS = 20_000;
const LONGEST_SEARCH = 2_000_000;
const searchUrl = (text) => `${ROOT}search/index.html#${new URLSearchParams({ q: text })}`;

function goSearch(text) {
  const isLong = text.length > LONGEST_IN_AN_ADDRESS;
  if (isLong) sessionStorage.setItem("log", text.slice(-LONGEST_SEARCH - 1));
  location.assign(searchUrl(isLong ? "" : text));
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.id === "quick-search") goSearch(event.target.elements[0].value);
});

// A one-line field would join a log's lines, and they are judged one by one.
document.addEventListener("paste", ({ target, clipboardData }) => {
  const text = clipboardData.getData("text").trim();
  if (target.form?.id === "quick-search" && text.includes("\n")) goSearch(text);
});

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
