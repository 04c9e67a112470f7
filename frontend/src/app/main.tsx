import { type ReactNode, StrictMode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { prepareApps } from "@/features/apps";
import { api } from "@/shared/api";
import { useChats, watchChats } from "@/shared/chats";
import { errorText } from "@/shared/errors";
import { watchServerTitles } from "@/shared/serverTitles";
import { watchSettings } from "@/shared/settings";
import { watchSignIns } from "@/shared/signIn";
import { watchTheme } from "@/shared/theme";
import { Boundary } from "@/shared/ui";
import { watchForAttention } from "./attention";
import { watchLook } from "./look";
import { Problem } from "./Problem";
import { guardAgainstSlips } from "./slips";
import { Window } from "./Window";
import "./styles.css";

/** Connects to the backend, and returns what stands in the way, if anything. */
async function connect(): Promise<string> {
  // Asked for side by side, since the first frame waits for both.
  const asked = api.StartupProblem();
  const settings = watchSettings().then(() => "", errorText);
  const problem = await asked;
  if (problem) return problem;
  watchChats();
  prepareApps((chatId) => chatId === useChats.getState().activeId);
  watchSignIns();
  watchServerTitles();
  watchForAttention();
  watchLook();
  // The first frame should have the right theme and empty state, but a locked keyring can hold the settings up.
  return Promise.race([settings, new Promise<string>((resolve) => setTimeout(resolve, 150, ""))]);
}

function page(problem: string): ReactNode {
  return (
    <StrictMode>
      <Boundary
        fallback={(text) => (
          <Problem
            title="The window ran into a problem"
            text={text}
            advice="Your chats are saved. Close Dowser and open it again."
          />
        )}
      >
        {problem ? (
          <Problem
            title="Dowser cannot start"
            text={problem}
            advice="Put this right, then open Dowser again."
          />
        ) : (
          <Window />
        )}
      </Boundary>
    </StrictMode>
  );
}

document.documentElement.toggleAttribute("data-linux", navigator.userAgent.includes("Linux"));
guardAgainstSlips();
watchTheme();
const connected = connect().catch(errorText);
const root = createRoot(document.getElementById("root") as HTMLElement);
// Drawn at once: React's scheduler would first let the web view do its other work.
void connected.then((problem) => flushSync(() => root.render(page(problem))));
