export type Point = [x: number, y: number];

export interface Box {
  id: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Wire {
  /** As SVG has it. */
  path: string;
  tone: "plain" | "error" | "loop" | "busy";
}

const cornerRadius = 12;

/** A line of right angles, with its corners rounded. */
export function rounded(...route: Point[]): string {
  const points = route.filter(([x, y], index) => x !== route[index - 1]?.[0] || y !== route[index - 1]?.[1]);
  const segments = points.map(([x, y], index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${x} ${y}`;
    const toward = ([toX, toY]: Point): string => {
      const reach = Math.min(cornerRadius, Math.hypot(toX - x, toY - y) / 2);
      return `${x + Math.sign(toX - x) * reach} ${y + Math.sign(toY - y) * reach}`;
    };
    return `L${toward(before)}Q${x} ${y} ${toward(after)}`;
  });
  return segments.join("");
}

export function arrowHead([x, y]: Point, direction: "down" | "right"): string {
  return direction === "down" ? `M${x - 4} ${y - 6}l4 5l4 -5` : `M${x - 6} ${y - 4}l5 4l-5 4`;
}

export function centreOf(box: Box): Point {
  return [box.x + box.width / 2, box.y + box.height / 2];
}
