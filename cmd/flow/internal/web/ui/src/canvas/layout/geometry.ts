export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

/** All that a layout depends on: steps by their index, and links that point down the page. */
export interface Skeleton {
  nodes: Size[];
  links: { from: number; to: number; label: Size }[];
}

/** Where each node goes. A link with a route passes through its points, which keep it clear of other nodes. */
export interface Layout {
  boxes: Box[];
  routes: ({ via: Point[]; label?: Point } | undefined)[];
}

export const gap = { x: 28, y: 56 };

export function boundsOf(boxes: Box[]): Box {
  const first = boxes[0] ?? { x: 0, y: 0 };
  let [left, top, right, bottom] = [first.x, first.y, first.x + 1, first.y + 1];
  for (const box of boxes) {
    [left, top] = [Math.min(left, box.x), Math.min(top, box.y)];
    [right, bottom] = [Math.max(right, box.x + box.width), Math.max(bottom, box.y + box.height)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** An SVG path that runs straight down as it passes each point. */
export function curve(points: Point[]): string {
  return points
    .map((to, i) => {
      const from = points[i - 1];
      if (!from) return `M${to.x},${to.y}`;
      const pull = to.y >= from.y ? (to.y - from.y) / 2 : 80;
      return `C${from.x},${from.y + pull} ${to.x},${to.y - pull} ${to.x},${to.y}`;
    })
    .join("");
}
