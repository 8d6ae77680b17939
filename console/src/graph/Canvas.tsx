import { type Node, type NodeChangeset, type NodeProps, Panel, ReactFlow, ReactFlowProvider } from "@xyflow/react";
import { Background, useReactFlow, ViewportPortal } from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { Maximize, Minus, Plus } from "lucide-react";
import { type ReactElement, type ReactNode, useMemo, useRef, useState } from "react";
import { IconButton } from "../ui/Button";
import { type Box, centreOf, type Point, type Wire } from "./geometry";
import { useCamera } from "./useCamera";

export interface Piece extends Box {
  content: ReactNode;
  draggable?: boolean;
}

interface Props {
  label: string;
  /** In the order in which Tab visits them. */
  pieces: Piece[];
  wires: Wire[];
  /** A piece to keep in sight. */
  follow?: string;
  /** Where the centre of a dragged piece is, and then where it was dropped. */
  onDrag?: (id: string, centre: Point, dropped: boolean) => void;
  onBackground?: () => void;
}

type PieceNode = Node<{ content: ReactNode }>;

const nodeTypes = { piece: ({ data }: NodeProps<PieceNode>): ReactNode => data.content };
const attribution = { hideAttribution: true };

function toNode({ id, x, y, width, height, content, draggable = false }: Piece): PieceNode {
  const measured = { width, height };
  return { id, type: "piece", position: { x, y }, ...measured, measured, draggable, data: { content } };
}

function Surface({ label, pieces, wires, follow, onDrag, onBackground }: Props): ReactElement {
  const frame = useRef<HTMLDivElement>(null);
  const { zoomIn, zoomOut, fitView } = useReactFlow();
  const { bringIntoSight, markMoved } = useCamera(frame, pieces, follow);
  const [dragged, setDragged] = useState<Pick<PieceNode, "id" | "position">>();
  const resting = useMemo(() => pieces.map(toNode), [pieces]);
  const nodes = useMemo(
    () =>
      dragged ? resting.map((node) => (node.id === dragged.id ? { ...node, ...dragged, zIndex: 9 } : node)) : resting,
    [resting, dragged],
  );

  const onNodesChange = (changes: NodeChangeset<PieceNode>): void => {
    for (const change of changes) {
      if (change.type !== "position" || !change.position) continue;
      const piece = pieces.find(({ id }) => id === change.id);
      setDragged(change.dragging ? { id: change.id, position: change.position } : undefined);
      if (piece) onDrag?.(piece.id, centreOf({ ...piece, ...change.position }), !change.dragging);
    }
  };
  const moving = (move: () => unknown) => (): void => {
    markMoved();
    move();
  };

  return (
    <section
      ref={frame}
      className="canvas"
      aria-label={label}
      onFocus={({ target }) =>
        target.matches(":focus-visible") && bringIntoSight(target.closest<HTMLElement>("[data-id]")?.dataset.id)
      }
    >
      <ReactFlow
        nodes={nodes}
        nodeTypes={nodeTypes}
        onNodesChange={onNodesChange}
        onPaneClick={onBackground}
        onMove={(event) => event && markMoved()}
        minZoom={0.05}
        maxZoom={1.5}
        nodeDragThreshold={5}
        panOnScroll
        panOnScrollSpeed={1}
        zoomOnDoubleClick={false}
        nodesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        deleteKeyCode={null}
        panActivationKeyCode={null}
        proOptions={attribution}
      >
        <Background gap={20} size={1.4} />
        <ViewportPortal>
          <svg className="wires" aria-hidden>
            {wires.map(({ path, tone }, index) => (
              <path key={index} d={path} className={tone} />
            ))}
          </svg>
        </ViewportPortal>
        <Panel position="bottom-left" className="zoom">
          <IconButton icon={Plus} label="Zoom in" onClick={moving(zoomIn)} />
          <IconButton icon={Minus} label="Zoom out" onClick={moving(zoomOut)} />
          <IconButton icon={Maximize} label="Show it all" onClick={moving(() => fitView({ maxZoom: 1 }))} />
        </Panel>
      </ReactFlow>
    </section>
  );
}

/** A drawing that can be panned and zoomed. The layout is the caller's. */
export function Canvas(props: Props): ReactElement {
  return (
    <ReactFlowProvider>
      <Surface {...props} />
    </ReactFlowProvider>
  );
}
