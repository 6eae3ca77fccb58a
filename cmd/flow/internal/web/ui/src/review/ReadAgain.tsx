import { useState } from "react";
import { t } from "../i18n";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";

/** The page is live, so what it asks about can change under the reader's eyes. Nobody agrees to a version unawares. */
export function useRead(version: string) {
  const [read, setRead] = useState([version]);
  if (read[0] === "" && version !== "") setRead([version]); // the first to arrive
  return { unread: !read.includes(version), markRead: (other = version) => setRead([...read, other]) };
}

export function ReadAgain({ onRead }: { onRead: () => void }) {
  return (
    <Notice
      tone="warning"
      title={t("This changed while you had it open.")}
      actions={<Button onClick={() => onRead()}>{t("I have read it again")}</Button>}
    />
  );
}
