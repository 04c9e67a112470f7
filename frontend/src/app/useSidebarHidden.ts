import { useEffect, useState } from "react";

// Only zoom makes the page this narrow.
const tooNarrow = "(width < 600px)";

/** Whether the sidebar is hidden. It makes way while the page has no room for it, and can still be called up. */
export function useSidebarHidden() {
  const [hidden, setHidden] = useState(() => matchMedia(tooNarrow).matches);
  useEffect(() => {
    const query = matchMedia(tooNarrow);
    const follow = () => setHidden(query.matches);
    query.addEventListener("change", follow);
    return () => query.removeEventListener("change", follow);
  }, []);
  return [hidden, setHidden] as const;
}
