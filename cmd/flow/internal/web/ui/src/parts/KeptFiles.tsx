import { Download, FileText } from "lucide-react";
import { useEffect, useState } from "react";
import { failureOf, send, unwrap } from "../api/client";
import type { Failure } from "../api/types";
import { t } from "../i18n";
import { Dialog } from "./Dialog";
import { FailureNotice, Notice } from "./Notice";
import { Paged } from "./Paged";

export const isPicture = (path: string) => /\.(png|jpe?g|gif|webp)$/i.test(path);
export const nameOf = (path: string) => path.split("/").at(-1) ?? path;

const longestText = 256 << 10;

interface Kept {
  url?: string;
  picture?: boolean;
  text?: string;
  cut?: boolean;
  failure?: Failure;
}

// An <img> cannot send the token, so the file is fetched. The server gives it a type that runs no script.
function useKept(path: string): Kept {
  const [kept, setKept] = useState<Kept>({});
  useEffect(() => {
    const stop = new AbortController();
    let url = "";
    async function load() {
      const response = await send(`kept?path=${encodeURIComponent(path)}`, undefined, stop.signal);
      if (!response.ok) unwrap(await response.text());
      const blob = await response.blob();
      const text = blob.type.startsWith("text/") ? await blob.slice(0, longestText).text() : undefined;
      if (stop.signal.aborted) return;
      url = URL.createObjectURL(blob);
      setKept({ url, text, picture: blob.type.startsWith("image/"), cut: text !== undefined && blob.size > longestText });
    }
    load().catch((error: unknown) => stop.signal.aborted || setKept({ failure: failureOf(error) }));
    return () => {
      stop.abort();
      URL.revokeObjectURL(url);
    };
  }, [path]);
  return kept;
}

/** The screenshots and other files that a role left. */
export function KeptFiles({ paths }: { paths?: string[] }) {
  const [open, setOpen] = useState("");
  if (!paths?.length) return null;
  return (
    <div className="kept">
      <Paged items={paths} size={8}>
        {(path) => (
          <button key={path} type="button" title={nameOf(path)} onClick={() => setOpen(path)}>
            {isPicture(path) ? <Thumbnail path={path} /> : <Name path={path} />}
          </button>
        )}
      </Paged>
      {open && <Viewer path={open} onClose={() => setOpen("")} />}
    </div>
  );
}

const Name = ({ path }: { path: string }) => (
  <span className="chip">
    <FileText />
    <span className="clip">{nameOf(path)}</span>
  </span>
);

function Thumbnail({ path }: { path: string }) {
  const { url, picture } = useKept(path);
  return picture ? <img src={url} alt={nameOf(path)} /> : <Name path={path} />;
}

export function Viewer({ path, onClose }: { path: string; onClose: () => void }) {
  const { url, picture, text, cut, failure } = useKept(path);
  const footer = url && (
    <a className="button" href={url} download={nameOf(path)}>
      <Download /> {t("Download")}
    </a>
  );
  return (
    <Dialog wide title={nameOf(path)} onClose={onClose} footer={footer}>
      <FailureNotice failure={failure} />
      {cut && <Notice tone="info" title={t("Only its start is shown.")} />}
      {picture && <img className="kept-picture" src={url} alt={nameOf(path)} />}
      {text !== undefined && <pre className="log">{text}</pre>}
      {url && !picture && text === undefined && <p className="muted">{t("It is neither a picture nor text.")}</p>}
    </Dialog>
  );
}
