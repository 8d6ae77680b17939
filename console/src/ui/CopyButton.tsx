import { Copy } from "lucide-react";
import type { ReactElement } from "react";
import { toast } from "../state/toasts";
import { IconButton } from "./Button";

export function CopyButton({ text, what }: { text: string; what: string }): ReactElement {
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      toast(`Copied the ${what}`);
    } catch {
      toast("The browser allows copying only on localhost or over HTTPS. Select the text instead.", true);
    }
  };
  return <IconButton icon={Copy} label={`Copy the ${what}`} onClick={() => void copy()} />;
}

export function Copyable({ text, what }: { text: string; what: string }): ReactElement {
  return (
    <div className="row">
      <code className="clip">{text}</code>
      <CopyButton text={text} what={what} />
    </div>
  );
}
