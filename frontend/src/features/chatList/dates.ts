import { useEffect, useState } from "react";

/** The local midnight that begins a day, or one some days from it. Days are not all 24 hours long. */
export function midnight(time: number, days = 0): number {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime();
}

const recent = [
  [0, "Today"],
  [-1, "Yesterday"],
  [-7, "Previous 7 days"],
  [-30, "Previous 30 days"],
] as const;

// Intl would take longer to load than the whole list takes to draw.
const months = "January February March April May June July August September October November December".split(
  " ",
);

/** The heading for a chat that was last used at `time`. */
export function dateGroup(time: number, now: number): string {
  const group = recent.find(([days]) => time >= midnight(now, days));
  if (group) return group[1];
  const date = new Date(time);
  const year = date.getFullYear() === new Date(now).getFullYear() ? "" : ` ${date.getFullYear()}`;
  return `${months[date.getMonth()]}${year}`;
}

/** The start of today, which moves on at midnight. */
export function useToday(): number {
  const [today, setToday] = useState(() => midnight(Date.now()));
  useEffect(() => {
    let timer: number;
    const check = () => {
      const now = Date.now();
      setToday(midnight(now));
      // A timer stands still while the computer sleeps, and knows of no change of time zone.
      timer = setTimeout(check, Math.min(midnight(now, 1) - now, 30_000));
    };
    check();
    return () => clearTimeout(timer);
  }, []);
  return today;
}
