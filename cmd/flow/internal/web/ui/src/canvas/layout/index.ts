import { type Box, boundsOf, gap, type Layout, type Skeleton } from "./geometry";
import { quickLayout } from "./quick";
import { tidyLayout } from "./tidy";

// dagre's time grows quickly with size, and a layout is made on the way from a save to the screen.
const mostForTidy = 160;

export function layOut({ nodes, links }: Skeleton): Layout {
  const linked = [...new Set(links.flatMap((link) => [link.from, link.to]))].sort((a, b) => a - b);
  const place = new Map(linked.map((node, i) => [node, i]));
  const core: Skeleton = {
    nodes: nodes.filter((_, i) => place.has(i)),
    links: links.map((link) => ({ ...link, from: place.get(link.from) ?? 0, to: place.get(link.to) ?? 0 })),
  };
  const { boxes, routes } = (linked.length + links.length <= mostForTidy ? tidyLayout(core) : undefined) ?? quickLayout(core);
  const next = grid(
    boundsOf(boxes),
    nodes.filter((_, i) => !place.has(i)),
  );
  return { boxes: nodes.map((size, i) => boxes[place.get(i) ?? -1] ?? { ...size, ...next() }), routes };
}

// Steps with no edge would make one endless row, so they go in a grid below the rest.
function grid(above: Box, loose: Skeleton["nodes"]) {
  const cell = boundsOf(loose.map((size) => ({ x: 0, y: 0, ...size })));
  const [width, height] = [cell.width + gap.x, cell.height + gap.x];
  const columns = Math.min(
    loose.length,
    Math.max(Math.floor((above.width + gap.x) / width), Math.ceil(Math.sqrt(loose.length / 2))),
  );
  const left = above.x + (above.width + gap.x - columns * width) / 2;
  let count = -1;
  return () => {
    count++;
    return { x: left + (count % columns) * width, y: above.y + above.height + gap.y + Math.floor(count / columns) * height };
  };
}
