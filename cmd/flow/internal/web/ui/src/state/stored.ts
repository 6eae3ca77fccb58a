import { create } from "zustand";

/** Set while something that should outlast a reload did not fit in the browser's storage. */
export const useUnkept = create<Record<string, boolean>>(() => ({}));

/** A store that outlasts a reload, and that tabs share. */
export function stored<T extends object>(key: string, initial: T) {
  const read = (): T => {
    try {
      return { ...initial, ...(JSON.parse(localStorage.getItem(key) ?? "{}") as Partial<T>) };
    } catch {
      return initial;
    }
  };
  const store = create<T>(read);
  let fromOtherTab: T | undefined;
  store.subscribe((state) => {
    if (state === fromOtherTab) return;
    try {
      localStorage.setItem(key, JSON.stringify(state));
      useUnkept.setState({ [key]: false });
    } catch {
      useUnkept.setState({ [key]: true });
    }
  });
  addEventListener("storage", (event) => {
    if (event.key === key) store.setState((fromOtherTab = read()), true);
  });
  return store;
}

addEventListener("beforeunload", (event) => {
  if (Object.values(useUnkept.getState()).includes(true)) event.preventDefault();
});
