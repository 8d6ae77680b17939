import { useEffect, useState } from "react";
import { faultOf } from "../api/client";
import type { Fault } from "../api/types";

export interface Action {
  busy: boolean;
  fault?: Fault;
  run: (work: () => Promise<unknown>) => void;
}

/** The state of something that the user set off. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const run = (work: () => Promise<unknown>): void => {
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, fault: faultOf(error) }),
    );
  };
  return { ...state, run };
}

/** Calls `load` whenever it changes. The old value stays until the new one has come. */
export function useLoaded<Value>(load: () => Promise<Value>): { value?: Value; fault?: Fault } {
  const [state, setState] = useState<{ value?: Value; fault?: Fault }>({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setState({ value }),
      (error: unknown) => wanted && setState({ fault: faultOf(error) }),
    );
    return (): void => void (wanted = false);
  }, [load]);
  return state;
}
