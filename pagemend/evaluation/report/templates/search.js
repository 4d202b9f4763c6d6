// Finds documents by the words of their paths. Names reach the page as `textContent` alone.
const SHOWN = 200;
const { place, root, documents } = JSON.parse(document.getElementById("data").textContent);
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const names = documents.map(([path, , status]) => `${fold(path)} ${status}`);
const input = document.querySelector("input");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function command(path) {
  const pattern = (root + path).replace(/[[*?]/g, "[$&]").replace(/\p{C}/gu, "?");
  return `pagemend report ${place} --path '${pattern.replaceAll("'", `'"'"'`)}'`;
}

function row([path, pages, status, reason, view, drawn = 0]) {
  const item = document.querySelector("template").content.firstElementChild.cloneNode(true);
  const part = (selector) => item.querySelector(selector);
  part("bdi").textContent = path;
  if (view) part("a").href = view;
  part("summary").textContent = drawn ? `${counted(pages - drawn, "page")} not drawn` : "not drawn";
  part("code").textContent = command(path);
  part("details").hidden = drawn === pages || !["complete", "partial"].includes(status);
  part(".badge").textContent = status;
  part(".badge").classList.add(status);
  item.lastElementChild.textContent = reason || counted(pages, "page");
  return item;
}

function search() {
  const words = fold(input.value.replace(root, "")).split(/\s+/).filter(Boolean);
  const found = documents.filter((_, at) => words.every((word) => names[at].includes(word)));
  const more = found.length > SHOWN ? `. The first ${SHOWN} are shown: type more of the name.` : "";
  document.getElementById("found").textContent = `${counted(found.length, "document")} found${more}`;
  document.getElementById("documents").replaceChildren(...found.slice(0, SHOWN).map(row));
}

input.value = new URLSearchParams(location.search).get("name") ?? "";
input.addEventListener("input", search);
addEventListener("pageshow", search);
