import { create } from "zustand";

export const views = ["morning", "canvas", "inbox", "board", "coverage", "history", "run"] as const;
export type View = (typeof views)[number];

export type Tool = "try" | "problems" | "decisions";

/** Where the person is. It lives in the address, so a reload and the Back button keep it. */
interface Place {
  view: View;
  /** The side panel shows one of these: a file by its path, an edge by its key, a requirement, or a tool. */
  file: string;
  requirement: string;
  edge: string;
  tool: string;
  /** The step that the canvas is narrowed to. */
  focus: string;
  /** The label that it is narrowed to. */
  label: string;
  /** What is open in the inbox or the history. */
  item: string;
}

function read(): Place {
  const params = new URLSearchParams(location.hash.slice(1));
  const get = (name: keyof Place) => params.get(name) ?? "";
  const view = views.find((name) => name === get("view")) ?? "canvas";
  return {
    view,
    file: get("file"),
    requirement: get("requirement"),
    edge: get("edge"),
    tool: get("tool"),
    focus: get("focus"),
    label: get("label"),
    item: get("item"),
  };
}

export const usePlace = create(read);
addEventListener("popstate", () => usePlace.setState(read()));

export function go(change: Partial<Place>) {
  const was = usePlace.getState();
  const place = { ...was, ...change };
  const hash = `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value)).toString()}`;
  if (place.view === was.view) history.replaceState(null, "", hash);
  else history.pushState(null, "", hash);
  usePlace.setState(place);
}

/** Chooses the first view, and leaves nothing to go back to. */
export function startAt(view: View) {
  usePlace.setState({ view });
  go({});
}

/** Opens something in the side panel, or with nothing, closes it. */
export function show(what: { file?: string; requirement?: string; edge?: string; tool?: Tool }) {
  const { view } = usePlace.getState();
  go({ file: "", requirement: "", edge: "", tool: "", ...what, view: view === "inbox" || view === "history" ? "canvas" : view });
}
