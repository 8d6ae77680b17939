import type { ReactElement } from "react";
import { formatDuration, formatRate, formatShort } from "../model/format";
import { liveStore, type Moment } from "../state/live";
import { queuesStore } from "../state/queues";
import { useStore } from "../state/store";
import { Chart } from "../ui/Chart";
import { PageHeader } from "../ui/PageHeader";
import { FailureTable } from "./FailureTable";
import { PipelineTable } from "./PipelineTable";

/** AWS's list price for a standard queue in us-east-1. */
const dollarsPerRequest = 0.4 / 1e6;
const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const dollarsADay = (moment: Moment): number => moment.requestRate * 86_400 * dollarsPerRequest;

export default function WatchPage(): ReactElement {
  const history = useStore(liveStore, (state) => state.history);
  const billed = useStore(liveStore, (state) => state.billedRequests);
  const backlog = useStore(queuesStore, (state) => state.history);
  return (
    <>
      <PageHeader title="Watch" detail={<span className="muted">Up to the last 15 minutes</span>} />
      <div className="page stack">
        <div className="charts">
          <Chart
            title="Throughput"
            points={history}
            format={formatRate}
            series={[
              { name: "messages", tone: "accent", of: (moment) => moment.rate },
              { name: "failed", tone: "error", of: (moment) => moment.failureRate },
            ]}
          />
          <Chart
            title="Backlog"
            note="since this page was opened"
            points={backlog}
            format={formatShort}
            series={[
              { name: "queued", tone: "amber", of: (moment) => moment.backlog },
              { name: "dead", tone: "error", of: (moment) => moment.deadLetters },
            ]}
          />
          <Chart
            title="Age"
            note="of the slowest pipeline"
            points={history}
            format={formatDuration}
            series={[{ name: "send to receive", tone: "violet", of: (moment) => moment.age }]}
          />
          <Chart
            title="Cost on AWS"
            note={`${formatShort(billed)} requests`}
            points={history}
            format={(value) => dollars.format(value)}
            series={[{ name: "a day, at $0.40/M", tone: "accent", of: dollarsADay }]}
          />
        </div>
        <PipelineTable />
        <FailureTable />
      </div>
    </>
  );
}
