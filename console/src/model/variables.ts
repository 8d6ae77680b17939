export function referenceTo(variable: string): string {
  return `\${${variable}}`;
}

/** The name in `${NAME}`, if that is all of `text`. */
export function variableIn(text: string): string | undefined {
  return /^\$\{(\w*)\}$/.exec(text)?.[1];
}
