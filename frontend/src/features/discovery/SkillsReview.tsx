import { Check, CircleAlert, FileDiff } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SkillFile, SkillPreview } from "@/shared/api";
import { count } from "@/shared/count";
import { errorText } from "@/shared/errors";
import { Button, Callout, Checkbox, cx, Spinner, useAction } from "@/shared/ui";
import { useData } from "@/shared/useData";
import { SkillChanges } from "./SkillChanges";
import { FileButton, FileList, FileView, ReaderDialog } from "./SkillReader";

interface ReviewProps {
  title: ReactNode;
  /** Gets the skills. It must be stable. */
  view: () => Promise<SkillPreview[]>;
  install: (ids: string[]) => Promise<unknown>;
  /** The site that offers them. A skill from another host says so. */
  site?: string;
  onClose: () => void;
}

function Bundle({
  install,
  site,
  skills,
  onRetry,
  onClose,
}: ReviewProps & { skills: SkillPreview[]; onRetry: () => void }) {
  const [reading, setReading] = useState(
    Math.max(
      0,
      skills.findIndex(({ error }) => !error),
    ),
  );
  const [picked, setPicked] = useState<SkillFile>();
  const [chosen, setChosen] = useState(() => [
    ...new Set(skills.filter(({ error, installed }) => !error && !installed).map(({ id }) => id)),
  ]);
  const { busy, error, run } = useAction();
  const current = skills[reading];
  const file = picked ?? (current?.replaces ? undefined : current?.files[0]);
  const onlyUpdates = skills.every(({ id, replaces }) => replaces || !chosen.includes(id));
  const verb = onlyUpdates && chosen.length > 0 ? "Update" : "Install";

  function read(index: number) {
    setReading(index);
    setPicked(undefined);
  }

  return (
    <>
      <div className="flex min-h-0 flex-1">
        <ul aria-label="Skills" className="w-56 shrink-0 overflow-y-auto border-r border-line bg-panel p-2">
          {skills.map((skill, index) => (
            <li key={index} data-testid="skill-preview">
              <div className="flex items-center gap-1 pl-2">
                {skill.error ? (
                  <CircleAlert aria-label="Cannot be installed" className="size-3.5 text-danger" />
                ) : skill.installed ? (
                  <Check aria-label="Installed" className="size-3.5 text-success" />
                ) : (
                  <Checkbox
                    aria-label={`Install ${skill.name}`}
                    checked={chosen.includes(skill.id)}
                    onChange={({ target }) =>
                      setChosen(
                        target.checked ? [...chosen, skill.id] : chosen.filter((id) => id !== skill.id),
                      )
                    }
                  />
                )}
                <button
                  type="button"
                  title={skill.description}
                  aria-expanded={index === reading}
                  className={cx(
                    "h-7.5 min-w-0 flex-1 truncate rounded-md px-1 text-left font-medium -outline-offset-2 hover:text-ink",
                    index !== reading && "text-soft",
                  )}
                  onClick={() => read(index)}
                >
                  {skill.name}
                </button>
              </div>
              {index === reading && (
                <div className="pb-1 pl-5.5">
                  {skill.replaces && (
                    <FileButton current={!file} onClick={() => setPicked(undefined)}>
                      <FileDiff className="size-3.5" />
                      What changed
                    </FileButton>
                  )}
                  <FileList files={skill.files} current={file} onPick={setPicked} />
                </div>
              )}
            </li>
          ))}
        </ul>
        {file ? (
          <FileView key={`${reading}/${file.path}`} file={file} />
        ) : current?.replaces ? (
          <SkillChanges key={reading} skill={current} />
        ) : (
          <Failure problem={errorText(current?.error ?? "The site has no skills now.")} onRetry={onRetry} />
        )}
      </div>
      <div className="flex shrink-0 flex-wrap items-center gap-2 border-t border-line px-4 py-3">
        {error && (
          <Callout tone="danger" className="basis-full">
            {error}
          </Callout>
        )}
        <p className="min-w-0 flex-1 text-xs text-soft wrap-anywhere">
          {site && current?.host && current.host !== site && (
            <span className="text-warning">This skill comes from {current.host}. </span>
          )}
          {current?.notes && <span className="text-warning">{current.notes.join(" ")} </span>}
          The model follows a skill’s instructions in any chat, so read them first. Installing runs nothing.
        </p>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          data-testid="skills-install"
          disabled={chosen.length === 0}
          busy={busy}
          onClick={() => run(() => install(chosen).then(onClose))}
        >
          {verb} {chosen.length > 0 && count(chosen.length, "skill")}
        </Button>
      </div>
    </>
  );
}

function Failure({ problem, onRetry }: { problem: string; onRetry: () => void }) {
  return (
    <div className="flex min-w-0 flex-1 flex-col items-center justify-center gap-3 p-5">
      <Callout tone="danger">{problem}</Callout>
      <Button onClick={onRetry}>Try again</Button>
    </div>
  );
}

function Download(props: ReviewProps & { onRetry: () => void }) {
  const { data: skills, error } = useData(props.view);
  if (error) return <Failure problem={error} onRetry={props.onRetry} />;
  if (skills) return <Bundle skills={skills} {...props} />;
  return (
    <p role="status" className="appear-late flex flex-1 items-center justify-center gap-2 text-faint">
      <Spinner />
      Reading…
    </p>
  );
}

/** Gets skills to be read, and installs the chosen ones exactly as they were shown. */
export default function SkillsReview(props: ReviewProps) {
  const [attempt, setAttempt] = useState(0);
  return (
    <ReaderDialog title={props.title} onClose={props.onClose}>
      <Download key={attempt} {...props} onRetry={() => setAttempt(attempt + 1)} />
    </ReaderDialog>
  );
}
