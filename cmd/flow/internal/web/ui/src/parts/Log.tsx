import { useQuery } from "../api/query";
import { t } from "../i18n";
import { FailureNotice } from "./Notice";

// eslint-disable-next-line no-control-regex -- these are a terminal's colours
const colours = /\x1b\[[0-9;?]*[a-zA-Z]/g;

export function Log({ path }: { path: string }) {
  const { data, error } = useQuery<string>(`log?path=${encodeURIComponent(path)}`, { unhurried: true });
  if (data === undefined) return <FailureNotice failure={error} />;
  return (
    <pre className="log" tabIndex={0}>
      {data.replace(colours, "") || t("Nothing was printed.")}
    </pre>
  );
}
