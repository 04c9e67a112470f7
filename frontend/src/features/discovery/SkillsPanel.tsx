import { Trash2 } from "lucide-react";
import { type FormEvent, lazy, Suspense, useState } from "react";
import { api, type Skill, type SkillFile, type SkillPreview } from "@/shared/api";
import { useDraft } from "@/shared/chats";
import { errorText } from "@/shared/errors";
import { Button, Callout, Empty, IconButton, Input, Section, Spinner, useAction } from "@/shared/ui";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";
import { useData } from "@/shared/useData";
import { FileList, FileView, ReaderDialog } from "./SkillReader";
import { when } from "./words";

const SkillsReview = lazy(() => import("./SkillsReview"));

/** How a check for an update ended, if it found none to show. */
interface Outcome {
  text: string;
  failed?: boolean;
}

interface Reading {
  title: string;
  site?: string;
  view: () => Promise<SkillPreview[]>;
  onInstalled?: () => void;
}

function Review({ reading, onClose }: { reading?: Reading; onClose: () => void }) {
  return (
    <Suspense>
      {reading && (
        <SkillsReview
          {...reading}
          title={<span className="truncate">{reading.title}</span>}
          install={(ids) => api.AddSkills(ids).then(reading.onInstalled)}
          onClose={onClose}
        />
      )}
    </Suspense>
  );
}

function AddSkill() {
  const [address = "", setAddress] = useDraft<string>({ key: "add-skill", secret: true });
  const [reading, setReading] = useState<Reading>();
  const { error, run } = useAction();
  const read = (from: string) =>
    setReading({
      title: `Skills in ${from}`,
      view: () => api.ViewSkillsAt(from),
      onInstalled: () => setAddress(undefined),
    });

  function submit(event: FormEvent) {
    event.preventDefault();
    if (address.trim()) read(address.trim());
  }

  async function choose() {
    const folder = await api.ChooseFolder();
    if (folder) read(folder);
  }

  return (
    <>
      <form className="flex gap-2" onSubmit={submit}>
        <Input
          aria-label="Folder or git address of a skill"
          data-testid="skill-address"
          placeholder="A folder or a git address"
          className="min-w-0 flex-1"
          value={address}
          onChange={({ target }) => setAddress(target.value || undefined)}
        />
        <Button className="h-8" onClick={() => run(choose)}>
          Choose folder…
        </Button>
        <Button type="submit" className="h-8" data-testid="skill-add" disabled={!address.trim()}>
          Add…
        </Button>
      </form>
      {error && <Callout tone="danger">{error}</Callout>}
      <Review reading={reading} onClose={() => setReading(undefined)} />
    </>
  );
}

function UpdateButton({ skill, onOutcome }: { skill: Skill; onOutcome: (outcome?: Outcome) => void }) {
  const [reading, setReading] = useState<Reading>();
  const { busy, run } = useAction();

  async function check() {
    onOutcome(undefined);
    try {
      const latest = await api.ViewSkillUpdate(skill.name);
      if (latest.installed) onOutcome({ text: "Up to date." });
      else setReading({ title: `Update ${skill.name}`, site: skill.source, view: async () => [latest] });
    } catch (cause) {
      onOutcome({ text: errorText(cause), failed: true });
    }
  }

  return (
    <>
      <Button data-testid="skill-update" busy={busy} onClick={() => run(check)}>
        Update…
      </Button>
      <Review reading={reading} onClose={() => setReading(undefined)} />
    </>
  );
}

function InstalledFiles({ files }: { files: SkillFile[] }) {
  const [file, setFile] = useState(files[0]);
  return (
    <div className="flex min-h-0 flex-1">
      <div className="w-56 shrink-0 overflow-y-auto border-r border-line bg-panel p-2">
        <FileList files={files} current={file} onPick={setFile} />
      </div>
      {file && <FileView key={file.path} file={file} />}
    </div>
  );
}

function SkillRow({ skill }: { skill: Skill }) {
  const [files, setFiles] = useState<SkillFile[]>();
  const [outcome, setOutcome] = useState<Outcome>();
  const [removing, setRemoving] = useState(false);
  const { busy, error, run } = useAction();
  return (
    <li data-testid="skill-row" className="flex flex-col gap-1.5 p-3">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <h4 className="truncate font-semibold">{skill.name}</h4>
          <p title={skill.description} className="line-clamp-2 text-soft wrap-anywhere">
            {skill.description}
          </p>
          <p className="mt-0.5 text-xs text-faint wrap-anywhere">
            From <bdi>{skill.source}</bdi> · installed {when(skill.installedAt)}
          </p>
        </div>
        <Button
          data-testid="skill-read"
          busy={busy}
          onClick={() => run(() => api.ReadSkill(skill.name).then(setFiles))}
        >
          Read
        </Button>
        <UpdateButton skill={skill} onOutcome={setOutcome} />
        <IconButton
          label={`Remove ${skill.name}`}
          data-testid="skill-remove"
          onClick={() => setRemoving(true)}
        >
          <Trash2 className="size-3.5" />
        </IconButton>
      </div>
      {error && <Callout tone="danger">{error}</Callout>}
      {outcome?.failed && <Callout tone="danger">{outcome.text}</Callout>}
      {outcome && !outcome.failed && (
        <p role="status" className="text-xs text-success">
          {outcome.text}
        </p>
      )}
      {files && (
        <ReaderDialog
          title={<span className="truncate">{skill.name}</span>}
          onClose={() => setFiles(undefined)}
        >
          <InstalledFiles files={files} />
        </ReaderDialog>
      )}
      {removing && (
        <ConfirmDialog
          title={`Remove ${skill.name}?`}
          description="Its files are deleted, and the model can no longer load it."
          verb="Remove"
          onConfirm={() => api.RemoveSkill(skill.name)}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}

/** Settings for skills: add one, and read, update and remove the installed ones. */
export function SkillsPanel() {
  const { data: skills, error } = useData(api.Skills, "skills");
  return (
    <Section
      title="Installed skills"
      description="The model sees their names and descriptions, and loads one when it needs it."
    >
      <AddSkill />
      {error && <Callout tone="danger">{error}</Callout>}
      {!skills && !error && <Spinner className="text-faint" />}
      {skills?.length === 0 && (
        <Empty title="No skills yet">
          Add your own from a folder or a repository. With discovery on, a site that publishes skills offers
          them in the chat.
        </Empty>
      )}
      {skills && skills.length > 0 && (
        <ul className="divide-y divide-line rounded-lg border border-line">
          {skills.map((skill) => (
            <SkillRow key={skill.name} skill={skill} />
          ))}
        </ul>
      )}
    </Section>
  );
}
