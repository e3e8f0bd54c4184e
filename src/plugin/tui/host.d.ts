// OpenCode supplies these modules to a TUI plugin. This is the part of them that luff uses.

declare module "solid-js" {
  export function createSignal<T>(value: T, options?: { equals(a: T, b: T): boolean }): [() => T, (value: T) => void]
  export function onCleanup(cleanup: () => void): void
  export function Index<T>(props: { each: T[]; children: (item: () => T, index: number) => unknown }): unknown
  export function Show(props: { when: unknown; children: unknown }): unknown
}

declare module "@opentui/solid/jsx-runtime" {
  export function jsx<Props extends object>(type: string | ((props: Props) => unknown), props: Props): unknown
}
