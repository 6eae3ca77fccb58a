import { createRoot } from "react-dom/client";
import { failureOf } from "./api/client";
import { openSession } from "./api/session";
import { t } from "./i18n";

const refusal = await openSession().then(() => undefined, failureOf);
// What the browser keeps is filed by repository and plan, so nothing that imports a store may load before those are known.
const { App } = await import("./App");
const { Unavailable } = await import("./shell/Unavailable");

const root = createRoot(document.getElementById("root") ?? document.body, {
  onUncaughtError(error) {
    reportError(error);
    const failure = {
      code: "crashed",
      message: t("This page met a fault"),
      hint: `${t("Your edits are kept in this browser.")} \`${String(error)}\``,
    };
    history.replaceState(null, "", "#view=canvas");
    root.render(<Unavailable failure={failure} />);
  },
});
root.render(refusal ? <Unavailable failure={refusal} /> : <App />);
