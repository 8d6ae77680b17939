import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactElement, type ReactNode, useEffect, useRef } from "react";

interface Props<Row> {
  rows: Row[];
  keyOf: (row: Row) => string;
  isCurrent?: (row: Row) => boolean;
  onNearEnd?: () => void;
  /** Gives a row's cells. */
  children: (row: Row) => ReactNode;
}

const rowHeight = 44;
const overscan = 12;

/** The arrow keys go to the link or button of the row above or below. */
function moveFocus(event: KeyboardEvent): void {
  const row = (event.target as HTMLElement).closest("[role=row]");
  const next = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector<HTMLElement>(".row-link")?.focus();
}

/** The body of a table, of which only the rows in sight exist. */
export function VirtualRows<Row>({ rows, keyOf, isCurrent, onNearEnd, children }: Props<Row>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan,
  });
  const items = virtual.getVirtualItems();
  const nearEnd = items.at(-1)?.index === rows.length - 1;
  useEffect(() => {
    if (nearEnd) onNearEnd?.();
  }, [nearEnd, onNearEnd]);
  return (
    <div className="rows" ref={scroller} role="rowgroup" onKeyDown={moveFocus}>
      <div style={{ height: virtual.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const row = rows[index] as Row;
          return (
            <div
              key={keyOf(row)}
              role="row"
              aria-rowindex={index + 2}
              aria-current={isCurrent?.(row)}
              style={{ top: start, height: rowHeight }}
            >
              {children(row)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
