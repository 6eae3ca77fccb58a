import { ShieldCheck } from "lucide-react";
import type { Facts } from "../api/types";
import { t } from "../i18n";
import { Ago } from "../parts/Byline";
import { Log } from "../parts/Log";
import { Ticked } from "../parts/Notice";
import { Said } from "../parts/Said";
import { Section } from "../parts/Section";

export function Proof({ facts: { proof, checks, run, watch, output, log, why } }: { facts: Facts }) {
  const commands = run ? [{ run }, ...checks] : checks;
  const outdated = why[0]?.state === "outdated";
  return (
    <>
      {proof ? (
        <div className="notice" data-tone={outdated ? "outdated" : "done"}>
          <ShieldCheck className="toned" />
          <div className="notice-text">
            <strong>{t("Finished by {name}", { name: proof.by ?? "" })}</strong>
            <p>
              {proof.at && <Ago time={proof.at} />}
              {proof.tests && ` · ${t("{n} test passed|{n} tests passed", { n: proof.tests })}`}
            </p>
            <p>
              <Said text={why[0]?.text ?? ""} />
            </p>
          </div>
        </div>
      ) : (
        <p className="muted">
          <Ticked text={t("No proof yet. `flow done` writes one when the checks pass.")} />
        </p>
      )}
      {commands.length > 0 && (
        <Section title={t("Commands")}>
          {commands.map((command, i) => (
            <pre key={i}>
              {Object.entries(command)
                .map(([key, value]) => (key === "run" ? value : `${key}: ${value}`))
                .join("\n")}
            </pre>
          ))}
        </Section>
      )}
      {watch && (
        <Section title={t("Watched files")}>
          <pre>{watch.join("\n")}</pre>
        </Section>
      )}
      {output !== undefined && (
        <Section title={t("Output")}>
          <pre>{JSON.stringify(output, null, 2)}</pre>
        </Section>
      )}
      {log && (
        <Section title={t("Last check log")}>
          <Log path={log} />
        </Section>
      )}
    </>
  );
}
