import type { MouseEvent } from "react";
import { show } from "../state/place";
import { usePlan } from "../state/plan";

function resolve(href: string, from: string) {
  const path = new URL(href, `${location.origin}/${from.split("/").map(encodeURIComponent).join("/")}`).pathname.slice(1);
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Markdown that the server has rendered and sanitised. With `titled`, its own title is shown elsewhere. */
export function Prose({ html, path, titled }: { html: string; path: string; titled: boolean }) {
  const { graph } = usePlan();
  // A link to another file of the plan opens here. No other file is served.
  function follow(event: MouseEvent) {
    const link = (event.target as Element).closest("a");
    if (!link || link.target === "_blank" || link.protocol === "mailto:") return;
    event.preventDefault();
    const wanted = resolve(link.getAttribute("href") ?? "", path).toLowerCase();
    const file = [...graph.documents, ...graph.nodes.map((step) => step.path)].find((other) => other.toLowerCase() === wanted);
    if (file) show({ file });
  }
  return <div className={titled ? "prose titled" : "prose"} onClick={follow} dangerouslySetInnerHTML={{ __html: html }} />;
}
