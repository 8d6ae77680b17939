import { type PointerEvent, type ReactElement, useState } from "react";
import { formatClock } from "../model/format";

export interface Series<Point> {
  name: string;
  tone: "accent" | "error" | "violet" | "amber";
  of: (point: Point) => number;
}

interface Props<Point> {
  title: string;
  points: Point[];
  /** The first is the headline. */
  series: Series<Point>[];
  format: (value: number) => string;
  note?: string;
}

const shortestSpan = 30_000;

/** The next of 1, 2, 4, 6, 8, 10, 20... */
function roundUp(value: number): number {
  if (value <= 0) return 1;
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

export function Chart<Point extends { time: number }>(props: Props<Point>): ReactElement {
  const { title, points, series, format, note } = props;
  const [pointer, setPointer] = useState<number>();
  const end = points.at(-1)?.time ?? 0;
  const span = Math.max(end - (points[0]?.time ?? end), shortestSpan);
  const top = roundUp(Math.max(0, ...series.flatMap(({ of }) => points.map(of))) * 1.05);
  const x = (point: Point): number => 100 - ((end - point.time) / span) * 100;
  const hovered = pointer === undefined ? undefined : points.find((point) => x(point) >= pointer);
  const shown = hovered ?? points.at(-1);
  const track = ({ clientX, currentTarget }: PointerEvent): void => {
    const box = currentTarget.getBoundingClientRect();
    setPointer(((clientX - box.left) / box.width) * 100);
  };
  return (
    <figure className="card chart" aria-label={title}>
      <figcaption>
        <h2>{title}</h2>
        <span className="note">{hovered ? formatClock(hovered.time) : note}</span>
      </figcaption>
      <div className="readings">
        {series.map(({ name, tone, of }) => (
          <span key={name}>
            <b>{shown ? format(of(shown)) : "–"}</b> <i className={`dot ${tone}`} /> {name}
          </span>
        ))}
      </div>
      <div className="plot" aria-hidden onPointerMove={track} onPointerLeave={() => setPointer(undefined)}>
        <span className="note">{format(top)}</span>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          <path className="grid" d="M0 0H100M0 50H100M0 100H100" />
          {series.toReversed().map(({ name, tone, of }) => {
            const line = points.map((point) => `${x(point)},${100 - (of(point) / top) * 100}`).join(" ");
            return (
              <g key={name} className={tone}>
                {points[0] && <polygon points={`${x(points[0])},100 ${line} 100,100`} />}
                <polyline points={line} />
              </g>
            );
          })}
          {hovered && <path className="cursor" d={`M${x(hovered)} 0V100`} />}
        </svg>
      </div>
      <div className="axis note" aria-hidden>
        <span>{formatClock(end - span)}</span>
        <span>now</span>
      </div>
    </figure>
  );
}
