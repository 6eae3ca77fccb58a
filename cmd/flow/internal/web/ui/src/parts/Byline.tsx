import { Bot, User } from "lucide-react";
import { useEffect, useState } from "react";
import { locale, t } from "../i18n";
import { ago } from "../i18n/format";

export function Byline({ name, agent, time }: { name: string; agent: boolean; time: string }) {
  const Icon = agent ? Bot : User;
  return (
    <span className="byline">
      <Icon role="img" aria-label={agent ? t("agent") : t("person")} />
      <span className="clip">{name}</span>·<Ago time={time} />
    </span>
  );
}

export function Ago({ time }: { time: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  if (Number.isNaN(Date.parse(time))) return time;
  return (
    <time dateTime={time} title={new Date(time).toLocaleString(locale())}>
      {ago(time, now)}
    </time>
  );
}
