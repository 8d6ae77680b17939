import { type ReactElement, useMemo } from "react";
import { indentJson } from "../model/json";

/** Past this, colours would cost more elements than they are worth. */
const maxColoured = 20_000;

/** Any text, indented and coloured if it is JSON. It is never taken as markup. */
export function JsonView({ text, label }: { text: string; label: string }): ReactElement {
  const content = useMemo(() => {
    const tokens = indentJson(text);
    if (text.length > maxColoured) return tokens.map((token) => token.text).join("");
    return tokens.map((token, index) => (
      <span key={index} className={token.kind && `token-${token.kind}`}>
        {token.text}
      </span>
    ));
  }, [text]);
  return (
    <pre className="code" role="group" aria-label={label}>
      {content}
    </pre>
  );
}
