// Arranges a workflow's queues and transitions, which the server drew as a list, and joins them with arrows.

import { Graph, layout } from "../vendor/dagre/dagre.js";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 28;
const HEAD = 7;
const RANK_GAP = { LR: 64, TB: 96 };
// Below the first, the graph is tried top to bottom. Below the second, it scrolls instead of shrinking.
const COMFORTABLE = 0.8;
const SMALLEST = 0.55;

export function draw(canvas) {
  const element = canvas.querySelector(".graph");
  element.classList.add("drawn");
  const stops = [...element.querySelectorAll(".stop")];
  const arrows = [...element.querySelectorAll(".arrow")];
  let graph = arrange(stops, arrows, "LR");
  if (canvas.clientWidth < graph.graph().width * COMFORTABLE) {
    const tall = arrange(stops, arrows, "TB");
    if (tall.graph().width < graph.graph().width) graph = tall;
  }

  const { width, height, rankdir } = graph.graph();
  const picture = svg("svg", { width, height, "aria-hidden": true });
  const lines = new Map();
  for (const stop of stops) place(stop, graph.node(stop.id));
  for (const edge of graph.edges()) {
    const arrow = arrows[edge.name];
    place(arrow, graph.edge(edge));
    const points = route(graph, edge, rankdir === "LR" ? "x" : "y");
    lines.set(arrow, line(edge.v === arrow.dataset.from ? points : points.reverse(), arrow.className, rankdir));
  }
  picture.append(...lines.values());
  element.prepend(picture);
  Object.assign(element.style, { width: `${width}px`, height: `${height}px` });
  highlightOnPointing(element, lines);
  keepFitted(canvas, element, width);
}

function arrange(stops, arrows, rankdir) {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir, nodesep: 26, edgesep: 14, ranksep: RANK_GAP[rankdir], marginx: MARGIN, marginy: MARGIN });
  const size = (element) => ({ width: element.offsetWidth, height: element.offsetHeight });
  for (const stop of stops) graph.setNode(stop.id, size(stop));
  const order = new Map(stops.map((stop, index) => [stop.id, index + (stop.matches(".final") ? stops.length : 0)]));
  // Each is laid out as if it led forwards, so that queues keep their configured order and final ones come last.
  const ends = arrows.map(({ dataset }) => [dataset.from, dataset.to].sort((a, b) => order.get(a) - order.get(b)));
  // Arrows that join the same two queues are added together, or others get between them and cross.
  for (const index of [...arrows.keys()].sort((a, b) => String(ends[a]).localeCompare(ends[b]))) {
    const weight = arrows[index].matches(".reopen") ? 1 : 2;
    graph.setEdge(...ends[index], { ...size(arrows[index]), labelpos: "c", weight }, String(index));
  }
  layout(graph);
  return graph;
}

function place(element, { x, y, width, height }) {
  Object.assign(element.style, { left: `${x - width / 2}px`, top: `${y - height / 2}px` });
}

// An edge's points, with its ends spread along the facing sides of its queues so that no two arrows merge.
function route(graph, edge, along) {
  const [across, length, breadth] = along === "x" ? ["y", "width", "height"] : ["x", "height", "width"];
  const end = (id, siblings, neighbour, side) => {
    const node = graph.node(id);
    const heading = (each) => graph.edge(each).points.at(neighbour)[across];
    const rank = siblings.sort((a, b) => heading(a) - heading(b)).findIndex((each) => each.name === edge.name);
    return {
      [along]: node[along] + (side * node[length]) / 2,
      [across]: node[across] + ((rank + 1) / (siblings.length + 1) - 0.5) * node[breadth],
    };
  };
  const label = graph.edge(edge);
  // It runs straight beneath its label, and straight past each row of queues.
  const middle = label.points.slice(1, -1).flatMap((point) => {
    const reach = reachOfRow(graph, point[along], along, length);
    return [-reach, reach].map((offset) => ({ ...point, [along]: point[along] + offset }));
  });
  return [end(edge.v, graph.outEdges(edge.v), 1, 1), ...middle, end(edge.w, graph.inEdges(edge.w), -2, -1)];
}

function reachOfRow(graph, position, along, length) {
  const boxes = [...graph.nodes().map((id) => graph.node(id)), ...graph.edges().map((edge) => graph.edge(edge))];
  return Math.max(0, ...boxes.filter((box) => Math.abs(box[along] - position) < 1).map((box) => box[length] / 2));
}

function line(points, className, rankdir) {
  const along = rankdir === "LR" ? "x" : "y";
  const tip = points.at(-1);
  const forwards = Math.sign(tip[along] - points[0][along]);
  const shaft = [...points.slice(0, -1), { ...tip, [along]: tip[along] - forwards * HEAD }];
  const at = ({ x, y }) => `${x},${y}`;
  const curves = shaft.slice(1).map((to, index) => {
    const from = shaft[index];
    const halfway = { [along]: (from[along] + to[along]) / 2 };
    return `C${at({ ...from, ...halfway })} ${at({ ...to, ...halfway })} ${at(to)}`;
  });
  const turn = (along === "x" ? 0 : 90) + (forwards < 0 ? 180 : 0);
  const group = svg("g", { class: className.replace("arrow", "wire") });
  group.append(
    svg("path", { d: `M${at(shaft[0])} ${curves.join(" ")}` }),
    svg("polygon", { points: `0,0 ${-HEAD},-4 ${-HEAD},4`, transform: `translate(${at(tip)}) rotate(${turn})` }),
  );
  return group;
}

function highlightOnPointing(element, lines) {
  const highlight = (target) => {
    const part = target?.closest?.(".stop, .arrow");
    element.classList.toggle("pointing", Boolean(part));
    for (const [arrow, wire] of lines) {
      const isLit = arrow === part || [arrow.dataset.from, arrow.dataset.to].includes(part?.id);
      for (const each of [arrow, wire]) each.classList.toggle("lit", isLit);
    }
  };
  element.onpointerover = element.onpointerleave = ({ target }) => highlight(target);
  element.addEventListener("focusin", ({ target }) => highlight(target));
  element.addEventListener("focusout", () => highlight(null));
}

function keepFitted(canvas, element, width) {
  const button = canvas.parentElement.querySelector("[data-zoom]");
  const fit = () => {
    const fitting = Math.max(SMALLEST, Math.min(1, canvas.clientWidth / width));
    button.hidden = fitting >= COMFORTABLE;
    element.style.zoom = button.ariaPressed === "true" && !button.hidden ? 1 : fitting;
  };
  button.onclick = () => {
    button.ariaPressed = button.ariaPressed !== "true";
    fit();
  };
  fit();
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(canvas);
}

function svg(name, attributes) {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}
