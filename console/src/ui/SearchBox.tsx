import { Search } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";

export function SearchBox({ label, ...input }: ComponentProps<"input"> & { label: string }): ReactElement {
  return (
    <div className="search">
      <Search />
      <input aria-label={label} placeholder={label} spellCheck={false} {...input} />
    </div>
  );
}
