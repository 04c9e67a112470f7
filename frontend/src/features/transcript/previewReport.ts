import { asRecord, asString } from "@/shared/json";

const maxWanted = 6;
const maxText = 300;

/** What a running page has said of itself. It is the page's own word, and only ever shown as text. */
export interface Report {
  /** The hosts and files that it asked for and did not get. */
  wanted: string[];
  /** Its first uncaught error, since the later ones tend to follow from it. */
  error?: string;
  dialog?: string;
}

/** A host, or the path of a file that the page expected beside it. It is "" for what is neither. */
export function placeOf(address: string, ownOrigin = ""): string {
  try {
    const { origin, host, pathname } = new URL(address);
    return (origin === ownOrigin ? pathname.replace(/^\/(mcp-app-guest)?/, "") : host).slice(0, 80);
  } catch {
    return "";
  }
}

/** The hosts from which an SVG would load images, styles or fonts. */
export function hostsIn(svg: string): string[] {
  const loads =
    /(?:<(?:image|use|feImage|script|img|link)\b[^<>]{0,500}?(?:href|src)=|url\(|@import\s)\s?["']?(https?:\/\/[^\s"')<>]+)/gi;
  const hosts = Array.from(svg.matchAll(loads), ([, address = ""]) => placeOf(address));
  return [...new Set(hosts)].filter(Boolean).slice(0, maxWanted);
}

/** The report after one more message. It is the same object if the message adds nothing. */
export function withMessage(report: Report, message: unknown, ownOrigin: string): Report {
  const { method, params } = asRecord(message);
  const { blocked, kind, message: said } = asRecord(params);
  const text = asString(said).slice(0, maxText);
  switch (method) {
    case "dowser/csp-violation": {
      const place = placeOf(asString(blocked), ownOrigin);
      if (!place || report.wanted.includes(place) || report.wanted.length >= maxWanted) return report;
      return { ...report, wanted: [...report.wanted, place] };
    }
    case "dowser/error":
      return report.error ? report : { ...report, error: text };
    case "dowser/dialog": {
      const dialog =
        kind === "alert"
          ? `The page says “${text}”`
          : `The page asked “${text}”, which a preview cannot answer.`;
      return dialog === report.dialog ? report : { ...report, dialog };
    }
    default:
      return report;
  }
}
