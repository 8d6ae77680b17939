export interface Token {
  text: string;
  kind?: "key" | "string" | "literal";
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Indents JSON without parsing its values, so that long numbers keep their digits. Other text stays as it is. */
export function indentJson(text: string): Token[] {
  if (parseJson(text) === undefined) return [{ text }];
  const parts = text.match(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:]+/g) ?? [];
  let depth = 0;
  const newLine = (): string => `\n${"  ".repeat(Math.min(depth, 40))}`;
  return parts.map((part, index): Token => {
    if (part === "{" || part === "[") return (depth++, { text: part + newLine() });
    if (part === "}" || part === "]") return (depth--, { text: newLine() + part });
    if (part === ",") return { text: part + newLine() };
    if (part === ":") return { text: ": " };
    if (part.startsWith('"')) return { text: part, kind: parts[index + 1] === ":" ? "key" : "string" };
    return { text: part, kind: /^[{[]/.test(part) ? undefined : "literal" };
  });
}
