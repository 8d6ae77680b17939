import { type ReactElement, useState } from "react";
import { child, keysOf } from "../model/data";
import { titleOf } from "../model/describe";
import { parseDuration } from "../model/format";
import { fileQueues, isFifo, queueNameProblem } from "../model/queues";
import { useFileData } from "../state/draft";
import { queuesStore } from "../state/queues";
import { useHasFile } from "../state/session";
import { toast } from "../state/toasts";
import { Combobox } from "../ui/Combobox";
import { FormDialog } from "../ui/Dialog";
import { Labelled, Switch, TextField } from "../ui/Labelled";
import { Select } from "../ui/Select";
import { addToFile, createOnBroker, durations, type NewQueue } from "./newQueue";

function durationProblem(text: string, min: string, max: string): string | undefined {
  const [seconds = NaN, least = 0, most = 0] = [text, min, max].map(parseDuration);
  const fits = Number.isInteger(seconds) && seconds >= least && seconds <= most;
  return fits || !text.trim() ? undefined : `Use ${min} to ${max}.`;
}

const withoutSuffix = (name: string): string => name.trim().replace(/\.fifo$/, "");

export function NewQueueDialog({ onClose }: { onClose: () => void }): ReactElement {
  const hasFile = useHasFile();
  const file = useFileData();
  const [typedName, setTypedName] = useState("");
  const [wantsFifo, setWantsFifo] = useState(false);
  const [connection, setConnection] = useState("");
  const [times, setTimes] = useState<Record<string, string>>({});
  const [hasDeadLetter, setHasDeadLetter] = useState(true);
  const [typedDeadLetter, setTypedDeadLetter] = useState("");
  const [after, setAfter] = useState("5");

  const name = withoutSuffix(typedName);
  const fifo = wantsFifo || isFifo(typedName.trim());
  const connections = keysOf(child(file, "connections"));
  const onBroker = [...queuesStore.state.queues.values()].filter((queue) => isFifo(queue.name) === fifo);
  const known = hasFile ? fileQueues(file).map(({ key }) => key) : onBroker.map((queue) => withoutSuffix(queue.name));
  const deadName = withoutSuffix(typedDeadLetter) || `${name}-dead`;
  const errors = {
    name: known.includes(name) ? "There is a queue of that name already." : name ? queueNameProblem(name) : undefined,
    deadName: !hasDeadLetter ? undefined : deadName === name ? "It must be another queue." : queueNameProblem(deadName),
    after: !hasDeadLetter || /^([1-9]\d{0,2}|1000)$/.test(after.trim()) ? undefined : "Use 1 to 1,000.",
  };
  const timeErrors = durations.map(({ key, min, max }) => durationProblem(times[key] ?? "", min, max));

  const submit = async (): Promise<void> => {
    const deadLetter = hasDeadLetter
      ? { queue: deadName, exists: known.includes(deadName), after: after.trim() }
      : undefined;
    const queue: NewQueue = { name, connection, fifo, durations: times, deadLetter };
    if (hasFile) addToFile(queue);
    else await createOnBroker(queue);
    toast(hasFile ? `Added ${name} to the draft. Deploy to create it.` : `Created ${name}`);
  };
  const places = [["", connections.includes("default") ? "default" : "The embedded broker"] as [string, string]];
  return (
    <FormDialog
      title="New queue"
      action={hasFile ? "Add to the draft" : "Create"}
      disabled={!name || [...Object.values(errors), ...timeErrors].some(Boolean)}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextField label="Name" placeholder="orders" error={errors.name} value={typedName} onChange={setTypedName} />
      {connections.length > 0 && (
        <Labelled label="Where" help="For a queue on AWS, Deploy shows a plan for you to apply.">
          {(labelling) => (
            <Select
              {...labelling}
              value={connection}
              options={[...places, ...connections.filter((each) => each !== "default")]}
              onChange={setConnection}
            />
          )}
        </Labelled>
      )}
      <Switch label="FIFO: keep each group in order, and drop duplicates" checked={fifo} onChange={setWantsFifo} />
      <div className="side-by-side narrow">
        {durations.map(({ key, fallback, min, max }, index) => (
          <TextField
            key={key}
            label={titleOf(key)}
            placeholder={fallback}
            help={timeErrors[index] ? undefined : `${min} to ${max}`}
            error={timeErrors[index]}
            value={times[key] ?? ""}
            onChange={(text) => setTimes({ ...times, [key]: text })}
          />
        ))}
      </div>
      <Switch
        label="Move messages that keep failing to a dead-letter queue"
        checked={hasDeadLetter}
        onChange={setHasDeadLetter}
      />
      {hasDeadLetter && (
        <div className="side-by-side narrow">
          <Labelled
            label="Dead-letter queue"
            error={errors.name ? undefined : errors.deadName}
            help="It is created if need be."
          >
            {(labelling) => (
              <Combobox
                {...labelling}
                value={typedDeadLetter}
                placeholder={`${name || "orders"}-dead`}
                choices={known.map((label) => ({ label }))}
                onChange={setTypedDeadLetter}
              />
            )}
          </Labelled>
          <TextField
            label="After"
            help="This many failed deliveries."
            error={errors.after}
            value={after}
            onChange={setAfter}
          />
        </div>
      )}
    </FormDialog>
  );
}
