import { faultOf } from "../api/client";
import { Store } from "./store";

interface Toast {
  id: number;
  text: string;
  failed: boolean;
}

export const toastStore = new Store<{ toasts: Toast[] }>({ toasts: [] });
let lastId = 0;

export function toast(text: string, failed = false): void {
  const id = ++lastId;
  toastStore.update({ toasts: [...toastStore.state.toasts.slice(-2), { id, text, failed }] });
  const dismiss = (): void => toastStore.update({ toasts: toastStore.state.toasts.filter((each) => each.id !== id) });
  setTimeout(dismiss, failed ? 10_000 : 4000);
}

export function toastError(error: unknown): void {
  const { message, solution } = faultOf(error);
  toast(solution ? `${message}. ${solution}` : message, true);
}
