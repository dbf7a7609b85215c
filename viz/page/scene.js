// Draws the boxes. Each level has a layout from Graphviz with its children closed (levels.h),
// which is stretched to make room for those that are open.
const PADDING = 12;
const TITLE = 22;

boxes.forEach((box, id) => {
  box.id = id;
  for (const child of box.children) boxes[child].parent = box;
});
for (const layout of layouts) {
  layout.paths = new Map(layout.paths.map(([ends, path]) => [String(ends), path]));
}

// A rising function of one coordinate, under which each span becomes as long as it must be.
function stretching(spans) {
  const grown = spans.filter((span) => span.factor > 1);
  const cuts = [...new Set(grown.flatMap((span) => [span.begin, span.end]))].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((end, i) => {
    const over = grown.filter((span) => span.begin <= cuts[i] && span.end >= end);
    return { begin: cuts[i], end, extra: Math.max(1, ...over.map((span) => span.factor)) - 1 };
  });
  return (at) =>
    pieces.reduce((sum, p) => sum + Math.max(0, Math.min(at, p.end) - p.begin) * p.extra, at);
}

// Gives the box its size, and its children and ports their places within it.
function measure(box) {
  [box.width, box.height] = box.size;
  if (!box.open) return;
  const layout = layouts[box.level.layout];
  const children = box.children.map((id) => boxes[id]);
  children.forEach(measure);
  const span = (child, i, axis) => ({
    begin: layout.centres[i][axis] - child.size[axis] / 2,
    end: layout.centres[i][axis] + child.size[axis] / 2,
    factor: [child.width, child.height][axis] / child.size[axis],
  });
  const [across, down] = [0, 1].map((axis) => stretching(children.map((c, i) => span(c, i, axis))));
  const inner = across(layout.size[0]);
  box.width = Math.max(box.width, inner + 2 * PADDING);
  box.height = down(layout.size[1]) + TITLE + (box.level.exits.length ? 0 : PADDING);
  box.place = (x, y) => [across(x) + (box.width - inner) / 2, down(y) + TITLE];
  children.forEach((child, i) => {
    const [x, y] = [span(child, i, 0), span(child, i, 1)];
    const [[left, top], [right, bottom]] = [box.place(x.begin, y.begin), box.place(x.end, y.end)];
    child.x = (left + right - child.width) / 2;
    child.y = (top + bottom - child.height) / 2;
  });
}

// Where an arrow meets a node of the box's level. For an open child, that is the value's port.
function meeting(box, node, source, arrives, suggested) {
  const child = boxes[box.children[node]];
  if (!child) {
    const [x] = box.place(...layouts[box.level.layout].centres[node]);
    return [x, arrives ? box.height : 0];
  }
  const y = child.y + (arrives ? 0 : child.height);
  if (child.open) {
    const port = (arrives ? child.level.entries : child.level.exits).find(([s]) => s === source);
    return [child.x + meeting(child, port[1], source, !arrives)[0], y];
  }
  if (!suggested) return [child.x + child.width / 2, y];
  const within = (at, begin, length) => Math.min(Math.max(at, begin), begin + length);
  return [within(suggested[0], child.x, child.width), within(suggested[1], child.y, child.height)];
}

function pointsOf(box, from, to, source) {
  const path = layouts[box.level.layout].paths.get(`${from},${to}`) ?? [];
  const points = path.flatMap((x, i) => (i % 2 ? [] : [box.place(x, path[i + 1])]));
  const start = meeting(box, from, source, false, points[0]);
  const end = meeting(box, to, source, true, points.at(-1));
  if (points.length) return [start, ...points.slice(1, -1), end];
  return [start, [box.width, start[1] + 30], [box.width, end[1] - 30], end];
}

function add(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function drawArrows(group, box) {
  const drawn = new Map();
  for (const [from, to, source, shape, dashed, colour] of box.level.arrows) {
    const points = pointsOf(box, from, to, source);
    const d = `M${points[0]}C${points.slice(1).join(" ")}`;
    if (drawn.has(d)) {
      drawn.get(d).dataset.sources += ` ${source}`;
      continue;
    }
    const arrow = add(group, "g", { class: "arrow", "data-sources": source });
    const line = add(arrow, "path", { class: "line", d, "stroke-dasharray": dashed ? "4 3" : "" });
    add(arrow, "path", { class: "grip", d });
    drawn.set(d, arrow);
    if (colour) line.style.stroke = colour;
    if (boxes[box.children[to]]?.open !== false) continue;
    line.setAttribute("marker-end", "url(#head)");
    const [x, y] = points.at(-1);
    if (shape) add(arrow, "text", { class: "small", x: x + 6, y: y - 8 }, shape);
  }
}

function drawFace(group, box) {
  add(group, "rect", {
    width: box.width,
    height: box.height,
    rx: 7,
    fill: box.open ? "#8792a214" : box.fill,
    stroke: box.stroke,
    "stroke-dasharray": box.dashed ? "5 3" : "",
  });
  const opens = box.children.length > 0;
  const anchor = opens ? { x: 22 } : { x: box.width / 2, "text-anchor": "middle" };
  const heading = add(group, "text", { ...anchor, y: 17 });
  [box.mark, box.name, box.what, box.times].forEach((part, i) => {
    if (part) add(heading, "tspan", { "font-weight": i % 2 ? "bold" : "normal" }, `${part} `);
  });
  (box.open ? [] : box.lines).forEach((line, i) => {
    add(group, "text", { ...anchor, class: "small", y: 31 + 13 * i }, line);
  });
  if (!opens) return;
  const toggle = add(group, "g", { class: "toggle" });
  add(toggle, "rect", { width: 22, height: 26 });
  add(toggle, "text", { x: 8, y: 17, "font-weight": "bold" }, box.open ? "−" : "+");
}

function draw(parent, box) {
  const transform = `translate(${box.x ?? 0} ${box.y ?? 0})`;
  const group = add(parent, "g", { class: "box", "data-id": box.id, transform });
  drawFace(group, box);
  if (!box.open) return;
  drawArrows(group, box);
  for (const child of box.children) draw(group, boxes[child]);
}

// Of its top left corner, in the scene.
function positionOf(box) {
  if (!box.parent) return [0, 0];
  const [x, y] = positionOf(box.parent);
  return [x + box.x, y + box.y];
}
