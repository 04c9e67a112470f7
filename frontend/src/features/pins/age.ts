import { useEffect, useState } from "react";
import { count } from "@/shared/count";

const MINUTE = 60_000;

const units = [
  ["day", 24 * 60 * MINUTE],
  ["hour", 60 * MINUTE],
  ["minute", MINUTE],
] as const;

/** How long ago something was, in its largest whole unit. */
export function ageText(elapsed: number): string {
  const unit = units.find(([, length]) => elapsed >= length);
  return unit ? `${count(Math.floor(elapsed / unit[1]), unit[0])} ago` : "just now";
}

/** Follows `ageText` for a time. */
export function useAge(time: number): string {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), MINUTE / 4);
    return () => clearInterval(timer);
  }, []);
  return ageText(now - time);
}
