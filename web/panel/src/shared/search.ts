import { useNavigate } from "@tanstack/react-router";

export type Search<Name extends string> = Partial<Record<Name, string>>;

/** A route's `validateSearch`, which names its query parameters. Each is text, and absent when empty. */
export function searchValidator<Name extends string>(...names: Name[]): (raw: Record<string, unknown>) => Search<Name> {
  return (raw) =>
    Object.fromEntries(names.map((name) => [name, raw[name] ? String(raw[name]) : undefined])) as Search<Name>;
}

export interface Filters<Name extends string> {
  values: Search<Name>;
  /** Whether any is set. */
  active: boolean;
  set: (name: Name, value: string | null | undefined) => void;
  clear: () => void;
}

/** Filters that live in the URL: `useFilters(useSearch({ from: "/shell/audit" }))`. */
export function useFilters<Name extends string>(values: Search<Name>): Filters<Name> {
  const navigate = useNavigate();

  function change(search: (old: object) => object): void {
    void navigate({ to: ".", search, replace: true, resetScroll: false });
  }

  return {
    values,
    active: Object.values(values).some(Boolean),
    set: (name, value) => change((old) => ({ ...old, [name]: value || undefined })),
    clear: () => change(() => ({})),
  };
}
