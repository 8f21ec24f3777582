// The estimate and its interval, against the number of labels.

export const percent = (value) => `${Math.round(100 * value)}%`;

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

export function drawHistory(svg, history) {
  const rounds = history.filter((round) => round.accuracy);
  svg.replaceChildren();
  if (!rounds.length) return;
  const first = rounds[0].labels, last = rounds.at(-1).labels;
  const x = (labels) => (first === last ? 165 : 45 + (240 * (labels - first)) / (last - first));
  const y = (value) => 100 - 92 * value;
  for (const level of [0, 0.5, 1]) {
    svg.append(
      shape("line", { class: "rule", x1: 36, x2: 298, y1: y(level), y2: y(level) }),
      shape("text", { x: 31, y: y(level) + 3, "text-anchor": "end" }, percent(level)),
    );
  }
  for (const { labels, accuracy } of rounds) {
    svg.append(
      shape("line", { class: "interval", x1: x(labels), x2: x(labels), y1: y(accuracy.low), y2: y(accuracy.high) }),
      shape("circle", { cx: x(labels), cy: y(accuracy.value), r: 2.5 }),
    );
  }
  svg.append(
    shape("polyline", { points: rounds.map((each) => `${x(each.labels)},${y(each.accuracy.value)}`).join(" ") }),
    shape("text", { x: x(last), y: 115, "text-anchor": first === last ? "middle" : "end" }, `${last} labels`),
  );
  if (first !== last) svg.append(shape("text", { x: x(first), y: 115, "text-anchor": "middle" }, first));
  const said = rounds.map((each) => `${percent(each.accuracy.value)} at ${each.labels} labels`);
  svg.setAttribute("aria-label", said.join(", "));
}
