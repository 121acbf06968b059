// The order of the list's lines. A line is an item's number, or a group's key as text.

export const isItem = (line) => typeof line === "number";

// `order` holds the shown rows of each group in turn. A group keeps the place that it had in `before`.
export function linesOf(order, groups, before) {
  if (!groups) return order;
  const ranks = new Map(before.filter((line) => !isItem(line)).map((key, rank) => [key, rank]));
  let end = 0;
  return groups
    .map(({ key, shown }) => [key, ...order.slice(end, (end += shown))])
    .sort(([a], [b]) => (ranks.get(a) ?? ranks.size) - (ranks.get(b) ?? ranks.size))
    .flat();
}

// `lines`, in which those of `before` from `first` to `anchor` stay where they were, even if they have left or moved.
export function keeping(lines, before, first, anchor) {
  const places = new Map(lines.map((line, place) => [line, place]));
  const next = before.slice(anchor + 1).find((line) => places.has(line));
  const isInPlace = (line) => places.get(line) < (places.get(next) ?? Infinity);
  const previous = before.slice(0, anchor).findLast(isInPlace);
  const hasRisen = places.get(before[anchor]) < places.get(previous);
  const kept = new Set(before.slice(first, anchor + 1).filter((line) => !isInPlace(line)));
  if (hasRisen) kept.add(before[anchor]);
  if (!kept.size) return lines;

  const result = lines.filter((line) => !kept.has(line));
  let place = result.length;
  if (next !== undefined) place = result.indexOf(next);
  else if (previous !== undefined) place = result.indexOf(previous) + 1;
  for (const line of before.slice(first, anchor + 1).reverse()) {
    if (kept.has(line)) result.splice(place, 0, line);
    else place = result.indexOf(line);
  }
  return result;
}
