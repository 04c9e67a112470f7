import { StrictMode } from "react";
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

document.documentElement.toggleAttribute("data-linux", navigator.userAgent.includes("Linux"));
guardAgainstSlips();
watchTheme();
void connect()
  .catch(errorText)
  .then((problem) => {
    createRoot(document.getElementById("root") as HTMLElement).render(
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
      </StrictMode>,
    );
  });
