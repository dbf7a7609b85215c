// Panning, zooming, folding, searching, and the panel at the side.
const MOST_RESULTS = 200;
const MOST_BOXES_AT_ONCE = 3000;
const CONTEXT_LINES = 6;

const [canvas, scene, panel, search] = ["canvas", "scene", "panel", "search"].map((id) =>
  document.getElementById(id),
);
const root = boxes[0];
const camera = { x: 0, y: 0, scale: 1 };
let selected = null;
let followed = [];

function moveCamera(x, y, scale = camera.scale) {
  Object.assign(camera, { x, y, scale });
  scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
}

function fit(smallest = 0) {
  const { width, height } = canvas.getBoundingClientRect();
  const whole = Math.min(1.25, (width - 30) / root.width, (height - 30) / root.height);
  const scale = Math.max(whole, smallest);
  moveCamera((width - root.width * scale) / 2, 15, scale);
}

function highlight() {
  for (const box of scene.querySelectorAll(".box")) {
    box.classList.toggle("selected", Number(box.dataset.id) === selected?.id);
  }
  for (const arrow of scene.querySelectorAll(".arrow")) {
    arrow.classList.toggle("followed", sourcesOf(arrow).some((id) => followed.includes(id)));
  }
}

function redraw() {
  measure(root);
  scene.replaceChildren();
  draw(scene, root);
  highlight();
}

// The box stays where it is on the screen.
function toggle(box) {
  if (!box.children.length) return;
  const [x, y] = positionOf(box);
  box.open = !box.open;
  redraw();
  const [newX, newY] = positionOf(box);
  moveCamera(camera.x + (x - newX) * camera.scale, camera.y + (y - newY) * camera.scale);
}

function reveal(box) {
  for (let outer = box.parent; outer; outer = outer.parent) outer.open = true;
  redraw();
  select(box);
  const { width, height } = canvas.getBoundingClientRect();
  const [x, y] = positionOf(box);
  const scale = Math.max(camera.scale, 0.9);
  moveCamera(width / 2 - (x + box.width / 2) * scale, height / 3 - y * scale, scale);
}

const sourcesOf = (arrow) => arrow.dataset.sources.split(" ").map(Number);
const titleOf = (box) => [box.attribute || box.name, box.what, box.times].filter(Boolean).join(" ");
const holds = (outer, box) => box === outer || (box.parent ? holds(outer, box.parent) : false);

function addLinks(heading, links) {
  if (links.length) add(panel, "h3", {}, heading);
  for (const [box, remark] of links.slice(0, MOST_RESULTS)) {
    const text = titleOf(box) + (remark ? ` (${remark})` : "");
    add(panel, "button", {}, text).onclick = () => reveal(box);
  }
}

function addWires(heading, chosen, end) {
  addLinks(heading, chosen.map((wire) => [boxes[wire[end]], `${wire[2]} ${wire[3]}`.trim()]));
}

function addSource([file, first, last]) {
  const [path, text] = files[file];
  add(panel, "h3", {}, `${path}:${first}`);
  const listing = add(panel, "pre");
  const begin = Math.max(first - 1 - CONTEXT_LINES, 0);
  text.split(/\r\n|\r|\n/).slice(begin, last + CONTEXT_LINES).forEach((line, i) => {
    const number = begin + i + 1;
    const here = number >= first && number <= last ? { class: "here" } : {};
    if (line) add(listing, "div", here, `${String(number).padStart(4)}  ${line}`);
  });
}

function select(box) {
  [selected, followed] = [box, []];
  highlight();
  panel.replaceChildren();
  add(panel, "h2", {}, titleOf(box));
  for (const line of [box.op, box.mark, ...box.lines]) if (line) add(panel, "p", {}, line);
  if (box.arguments?.length) add(panel, "h3", {}, "Arguments");
  for (const argument of box.arguments ?? []) add(panel, "p", {}, argument);
  const crosses = (inner, outer) => holds(box, boxes[inner]) && !holds(box, boxes[outer]);
  addWires("From", wires.filter(([from, to]) => crosses(to, from)), 0);
  addWires("To", wires.filter(([from, to]) => crosses(from, to)), 1);
  if (box.source) addSource(box.source);
}

function follow(sources) {
  [selected, followed] = [null, sources];
  highlight();
  panel.replaceChildren();
  const chosen = wires.filter(([from]) => sources.includes(from));
  add(panel, "h2", {}, [...new Set(chosen.map((wire) => wire[2]))].join(", "));
  addLinks("From", sources.map((id) => [boxes[id]]));
  addWires("To", chosen, 1);
}

search.oninput = () => {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (box) => words.every((word) => titleOf(box).toLowerCase().includes(word));
  const found = words.length ? boxes.filter((box) => box.op !== undefined && matches(box)) : [];
  const isExact = (box) => Number(box.attribute.toLowerCase() === words[0]);
  found.sort((a, b) => isExact(b) - isExact(a));
  panel.replaceChildren();
  add(panel, "h2", {}, `${found.length} found`);
  addLinks("Matches", found.map((box) => [box]));
};
search.onkeydown = (event) => {
  if (event.key !== "Enter") return;
  search.oninput();
  panel.querySelector("button")?.click();
};

document.getElementById("fit").onclick = () => fit();
document.getElementById("fold").onclick = () => {
  for (const box of boxes) box.open = box === root;
  redraw();
  fit();
};
document.getElementById("unfold").onclick = () => {
  const shown = [...scene.querySelectorAll(".box")].map((group) => boxes[group.dataset.id]);
  let room = MOST_BOXES_AT_ONCE - shown.length;
  for (const box of shown.filter((each) => each.children.length && !each.open)) {
    box.open = (room -= box.children.length) >= 0;
  }
  redraw();
  fit(0.5);
};

let dragged = 0;
const boxAt = (event) => boxes[event.target.closest(".box")?.dataset.id];
canvas.onpointerdown = () => (dragged = 0);
canvas.onpointermove = (event) => {
  if (!event.buttons) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  moveCamera(camera.x + event.movementX, camera.y + event.movementY);
};
canvas.onclick = (event) => {
  const arrow = event.target.closest(".arrow");
  if (dragged > 4 || !boxAt(event)) return;
  if (arrow) follow(sourcesOf(arrow));
  else if (event.target.closest(".toggle")) toggle(boxAt(event));
  else select(boxAt(event));
};
canvas.ondblclick = (event) => {
  if (boxAt(event) && !event.target.closest(".toggle, .arrow")) toggle(boxAt(event));
};
canvas.onwheel = (event) => {
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect();
  const [x, y] = [event.clientX - left, event.clientY - top];
  const scale = Math.min(Math.max(camera.scale * Math.exp(-event.deltaY / 500), 0.005), 6);
  const ratio = scale / camera.scale;
  moveCamera(x - (x - camera.x) * ratio, y - (y - camera.y) * ratio, scale);
};

document.title = document.getElementById("title").textContent = root.name;
document.getElementById("about").textContent = [
  about.compared.join(" → "),
  ...about.totals,
  ...about.notes,
].filter(Boolean).join(" · ");
redraw();
fit(0.6);
