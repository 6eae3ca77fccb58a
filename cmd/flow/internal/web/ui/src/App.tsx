import { useEffect } from "react";
import { listen } from "./api/live";
import { useQuery } from "./api/query";
import type { Inbox } from "./api/types";
import { CanvasView } from "./canvas/CanvasView";
import { DraftBar } from "./draft/DraftBar";
import { t } from "./i18n";
import { InboxView } from "./inbox/InboxView";
import { itemsOf } from "./inbox/items";
import { MorningView } from "./morning/MorningView";
import { useFirstView } from "./morning/useFirstView";
import { SidePanel } from "./panel/SidePanel";
import { RunView } from "./run/RunView";
import { Connection } from "./shell/Connection";
import { Toasts } from "./shell/Toasts";
import { TopBar } from "./shell/TopBar";
import { Unavailable } from "./shell/Unavailable";
import { usePlace } from "./state/place";
import { PlanContext, useLivePlan } from "./state/plan";
import { usePrefs } from "./state/prefs";
import { BoardView } from "./views/BoardView";
import { CoverageView } from "./views/CoverageView";
import { HistoryView } from "./views/HistoryView";

export function App() {
  useEffect(() => listen(), []);
  const language = usePrefs((prefs) => prefs.language);
  const view = usePlace((place) => place.view);
  const { plan, error } = useLivePlan();
  const inbox = useQuery<Inbox>("inbox", { unhurried: true });
  const settled = useFirstView();
  if (!plan || !settled)
    return error ? <Unavailable failure={error} /> : <div className="loading" role="progressbar" aria-label={t("Loading")} />;
  return (
    <PlanContext value={plan} key={language}>
      <TopBar waiting={itemsOf(inbox.data).length} />
      <Connection failure={error} inbox={inbox.data} />
      <div className="workspace">
        <main data-revision={plan.fresh ? plan.graph.revision : undefined}>
          {view === "morning" && <MorningView inbox={inbox.data} />}
          {view === "canvas" && <CanvasView />}
          {view === "inbox" && <InboxView query={inbox} />}
          {view === "board" && <BoardView />}
          {view === "coverage" && <CoverageView />}
          {view === "history" && <HistoryView />}
          {view === "run" && <RunView inbox={inbox.data} />}
          <DraftBar />
        </main>
        {view !== "inbox" && view !== "history" && <SidePanel />}
      </div>
      <Toasts />
    </PlanContext>
  );
}
