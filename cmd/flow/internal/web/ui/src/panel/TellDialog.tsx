import { useState } from "react";
import { call } from "../api/client";
import { t } from "../i18n";
import { Tabs } from "../parts/Tabs";
import { TextDialog } from "../parts/TextDialog";

/** Records a decision, on a step or on the whole plan, or a wish in the person's own words. */
export function TellDialog({ step, onClose }: { step?: string; onClose: () => void }) {
  const [route, setRoute] = useState<"note" | "say">("note");
  return (
    <TextDialog
      title={step ? t("A decision on {step}", { step }) : t("Tell the agents")}
      about={`tell ${step ?? ""}`}
      label={route === "note" ? t("What have you decided?") : t("What do you want?")}
      action={t("Record")}
      send={(text) => call(route, { step, text })}
      onClose={onClose}
    >
      {!step && (
        <Tabs
          label={t("Kind")}
          value={route}
          options={[
            ["note", t("A decision")],
            ["say", t("A wish")],
          ]}
          onChange={setRoute}
        />
      )}
      <p className="muted">
        {route === "note"
          ? t("Agents find it in their briefs, word for word.")
          : t(
              "Your words are kept as they are. The plan has an error until a requirement or a decision takes them up, which is the planner's job.",
            )}
      </p>
    </TextDialog>
  );
}
