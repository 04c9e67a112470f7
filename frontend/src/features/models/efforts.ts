const labels: Record<string, string> = {
  "": "Default",
  none: "Off",
  minimal: "Minimal",
  low: "Low",
  medium: "Medium",
  high: "High",
  xhigh: "Extra high",
  max: "Max",
};

/** The name of a level of reasoning effort. */
export const effortLabel = (level: string) => labels[level] ?? level;
