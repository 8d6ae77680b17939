import { Plus, Workflow } from "lucide-react";
import { type ReactElement, useMemo, useState } from "react";
import { Canvas } from "../graph/Canvas";
import type { Wire } from "../graph/geometry";
import { NewFlowDialog } from "../shell/NewFlowDialog";
import { useFileData, useSpecs } from "../state/draft";
import { liveStore } from "../state/live";
import { useReadOnly } from "../state/session";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { PageHeader } from "../ui/PageHeader";
import { StopCard } from "./StopCard";
import { pathOf, systemMap } from "./systemMap";

export default function OverviewPage(): ReactElement {
  const specs = useSpecs();
  const file = useFileData();
  const live = useStore(liveStore, (state) => state.pipelines);
  const [adding, setAdding] = useState(false);
  const { stops, links } = useMemo(() => systemMap(specs, file), [specs, file]);
  const pieces = useMemo(() => stops.map((stop) => ({ ...stop, content: <StopCard stop={stop} /> })), [stops]);
  const wires = links.flatMap((link) => {
    const tone = link.pipeline === undefined ? "error" : live.get(link.pipeline)?.activity.rate ? "busy" : "plain";
    return pathOf(link).map((path): Wire => ({ path, tone }));
  });
  const add = !useReadOnly() && (
    <Button icon={Plus} tone={stops.length === 0 ? "primary" : undefined} onClick={() => setAdding(true)}>
      New pipeline
    </Button>
  );
  return (
    <>
      <PageHeader title="Overview" detail={<span className="muted">How the pipelines and queues connect</span>}>
        {stops.length > 0 && add}
      </PageHeader>
      {stops.length > 0 ? (
        <Canvas label="Overview" pieces={pieces} wires={wires} />
      ) : (
        <Empty icon={Workflow} title="No pipelines yet" action={add}>
          A pipeline is a trigger, such as a queue or an HTTP request, and the steps that each message goes through.
          Nothing runs until you deploy it.
        </Empty>
      )}
      {adding && <NewFlowDialog section="pipelines" onClose={() => setAdding(false)} />}
    </>
  );
}
