import { t } from "../i18n";

/** The fields for a step's title and id. */
export function StepName(props: { title: string; id: string; onTitle: (title: string) => void; onId: (id: string) => void }) {
  return (
    <>
      <label className="field">
        {t("Title")}
        <input data-autofocus value={props.title} onChange={(event) => props.onTitle(event.target.value)} />
      </label>
      <label className="field">
        {t("Id, which is its folder's name")}
        <input required className="mono" value={props.id} onChange={(event) => props.onId(event.target.value)} />
      </label>
    </>
  );
}
