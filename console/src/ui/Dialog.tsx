import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button, IconButton } from "./Button";
import { FaultNotice } from "./Notice";
import { useAction } from "./useAction";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, wide, onClose, children }: DialogProps): ReactElement {
  const element = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, textarea, select, [type=submit]:not(.danger)")?.focus();
    // Closing gives the focus back to what opened it.
    return (): void => dialog?.close();
  }, []);
  return (
    <dialog ref={element} className={wide ? "wide" : undefined} aria-labelledby={heading} onCancel={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  action: string;
  dangerous?: boolean;
  disabled?: boolean;
  /** Further buttons, on the left. */
  extra?: ReactNode;
  /** The dialog closes once this has succeeded, and shows its failure. */
  onSubmit: () => unknown;
}

export function FormDialog(props: FormDialogProps): ReactElement {
  const { action, dangerous, disabled, extra, onSubmit, children, ...dialog } = props;
  const { busy, fault, run } = useAction();
  const submit = async (): Promise<void> => {
    await onSubmit();
    dialog.onClose();
  };
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          run(submit);
        }}
      >
        <div className="dialog-body">
          {children}
          <FaultNotice fault={fault} />
        </div>
        <footer>
          {extra}
          <span className="grow" />
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" tone={dangerous ? "danger" : "primary"} busy={busy} disabled={disabled}>
            {action}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
