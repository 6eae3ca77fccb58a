import { useState } from "react";
import { session } from "../api/session";
import type { News } from "../api/types";

/** What others have done. The reader's own ticks and words are no news to them. */
function piecesOf(news: News) {
  const remarks = [...news.doubts, ...news.objections, ...news.decisions, ...news.follow_ups, ...news.reopened];
  const texts = [...remarks.filter(({ author }) => author !== session.actor.name), ...news.flaky, ...news.outside];
  return [...news.new.map(({ id }) => id), ...texts.map((one) => JSON.stringify(one))];
}

/** Whether news has come since the view was opened. It may be above where the reader has got to. */
export function useArrivals(news?: News) {
  const [known, setKnown] = useState<string[]>();
  const yours = news?.persons_parts?.map(({ step }) => step).filter((step) => !known?.includes(step)) ?? [];
  if (news && (!known || yours.length > 0)) setKnown([...(known ?? piecesOf(news)), ...yours]);
  return news && known ? new Set([...known, ...piecesOf(news)]).size > new Set(known).size : false;
}
