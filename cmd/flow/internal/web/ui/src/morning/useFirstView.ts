import { useEffect, useState } from "react";
import { call } from "../api/client";
import type { News } from "../api/types";
import { startAt } from "../state/place";

const hasNews = (news: News) => Boolean(news.digest || news.persons_parts) || news.questions.length + news.drafts.length > 0;

/** An address that names no view opens the morning if there is news. Reports whether that is settled. */
export function useFirstView() {
  const [settled, setSettled] = useState(location.hash !== "");
  useEffect(() => {
    if (settled) return;
    void call<News>("news?since=last")
      .then(hasNews, () => false) // the canvas says what is wrong
      .then((news) => {
        startAt(news ? "morning" : "canvas");
        setSettled(true);
      });
  }, [settled]);
  return settled;
}
