import {
  Activity,
  Bot,
  GitBranch,
  History,
  Inbox,
  Keyboard,
  Languages,
  MessageSquarePlus,
  SquareKanban,
  SunMoon,
  Sunrise,
  Target,
  Workflow,
} from "lucide-react";
import { useState } from "react";
import { currentBranch, session } from "../api/session";
import { t } from "../i18n";
import { TellDialog } from "../panel/TellDialog";
import { Button } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { useKeys } from "../parts/useKeys";
import { go, usePlace, type View, views } from "../state/place";
import { usePlan } from "../state/plan";
import { usePrefs } from "../state/prefs";
import { PlanMenu } from "./PlanMenu";
import { Shortcuts } from "./Shortcuts";

const tabs = {
  morning: ["Morning", Sunrise],
  canvas: ["Canvas", Workflow],
  inbox: ["Inbox", Inbox],
  board: ["Board", SquareKanban],
  coverage: ["Coverage", Target],
  history: ["History", History],
  run: ["Run", Activity],
} as const;

const open = (view: View) => () => go({ view, item: "", tool: "", edge: "" });

export function TopBar({ waiting }: { waiting: number }) {
  const current = usePlace((place) => place.view);
  const { title } = usePlan().graph;
  const [helping, setHelping] = useState(false);
  const [telling, setTelling] = useState(false);
  useKeys({ ...Object.fromEntries(views.map((view, i) => [i || "`", open(view)])), "?": () => setHelping(true) });
  return (
    <header className="top">
      <title>{`${waiting > 0 ? `(${waiting}) ` : ""}${title ? `${title} · ` : ""}flow`}</title>
      <div className="row">
        <img src="icon.svg" alt="flow" width={24} height={24} />
        <PlanMenu />
        {currentBranch() && (
          <span className="badge" data-tone="doing">
            <GitBranch /> {currentBranch()}
          </span>
        )}
      </div>
      <nav aria-label={t("Views")}>
        {views.map((view) => {
          const [name, Icon] = tabs[view];
          return (
            <button key={view} type="button" title={t(name)} aria-current={view === current && "page"} onClick={open(view)}>
              <Icon />
              <span className="tab-name">{t(name)}</span>
              {view === "inbox" && waiting > 0 && <span className="count">{waiting}</span>}
            </button>
          );
        })}
      </nav>
      <div className="row end">
        {session.actor.agent && (
          <span
            className="badge"
            data-tone="warning"
            title={t("An agent started this server, so what you do here counts as that agent's.")}
          >
            <Bot /> {t("Acting as {name}", { name: session.actor.name })}
          </span>
        )}
        <Button icon={MessageSquarePlus} label={t("Tell the agents")} onClick={() => setTelling(true)} />
        <Button icon={Keyboard} data-keys label={t("Keyboard shortcuts")} onClick={() => setHelping(true)} />
        <Preferences />
      </div>
      {telling && <TellDialog onClose={() => setTelling(false)} />}
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
    </header>
  );
}

function Preferences() {
  const prefs = usePrefs();
  const languages = [
    ["en", "English"],
    ["zh", "中文"],
  ] as const;
  const themes = [
    ["system", t("Like the system")],
    ["light", t("Light")],
    ["dark", t("Dark")],
  ] as const;
  return (
    <>
      <Menu
        icon={Languages}
        label={t("Language")}
        choices={languages.map(([language, name]) => ({
          name,
          chosen: language === prefs.language,
          choose: () => usePrefs.setState({ language }),
        }))}
      />
      <Menu
        icon={SunMoon}
        label={t("Theme")}
        choices={themes.map(([theme, name]) => ({
          name,
          chosen: theme === prefs.theme,
          choose: () => usePrefs.setState({ theme }),
        }))}
      />
    </>
  );
}
