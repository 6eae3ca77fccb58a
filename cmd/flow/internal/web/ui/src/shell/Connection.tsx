import { useLive } from "../api/live";
import type { Failure, Inbox } from "../api/types";
import { t } from "../i18n";
import { Leftovers } from "../inbox/Leftovers";
import { FailureNotice, Notice } from "../parts/Notice";
import { useUnkept } from "../state/stored";

/** Says when what is on the page may be behind, or may not be kept. */
export function Connection({ failure, inbox }: { failure?: Failure; inbox?: Inbox }) {
  const link = useLive((live) => live.link);
  const unkept = useUnkept((keys) => Object.values(keys).includes(true));
  return (
    <div className="banners">
      {link === "lost" && (
        <Notice tone="warning" title={t("Connection lost")}>
          <p>{t("Trying again. Your edits are kept in this browser.")}</p>
        </Notice>
      )}
      {link === "refused" && (
        <Notice tone="warning" title={t("The server was restarted")}>
          <p>{t("Open the new address that it printed. Your edits are kept in this browser.")}</p>
        </Notice>
      )}
      {link === "live" && <FailureNotice failure={failure} />}
      {unkept && (
        <Notice tone="warning" title={t("The browser's storage is full")}>
          <p>{t("Commit your draft before you leave this page.")}</p>
        </Notice>
      )}
      {inbox && <Leftovers inbox={inbox} />}
    </div>
  );
}
