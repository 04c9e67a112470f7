import { afterEach, expect, test, vi } from "vitest";
import { dateGroup } from "./dates";

afterEach(vi.unstubAllEnvs);

test.each(["UTC", "America/Los_Angeles", "Asia/Kolkata"])("groups follow the calendar in %s", (zone) => {
  vi.stubEnv("TZ", zone);
  // In Los Angeles the day before has 23 hours.
  const now = new Date("2026-03-09T00:00:01").getTime();
  const groups = {
    "2026-03-10T09:00": "Today",
    "2026-03-09T00:00": "Today",
    "2026-03-08T23:59": "Yesterday",
    "2026-03-08T00:00": "Yesterday",
    "2026-03-07T23:30": "Previous 7 days",
    "2026-03-01T23:59": "Previous 30 days",
    "2026-02-06T23:59": "February",
    "2025-12-31T23:59": "December 2025",
  };
  for (const [time, group] of Object.entries(groups))
    expect(dateGroup(new Date(time).getTime(), now)).toBe(group);
});
