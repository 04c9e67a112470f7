import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Skill, type SkillFile } from "@/shared/api";
import { Button, Callout, Empty, IconButton, Section, Spinner, useAction } from "@/shared/ui";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";
import { useData } from "@/shared/useData";
import { FileList, FileView, ReaderDialog } from "./SkillReader";
import { when } from "./words";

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
        <IconButton
          label={`Remove ${skill.name}`}
          data-testid="skill-remove"
          onClick={() => setRemoving(true)}
        >
          <Trash2 className="size-3.5" />
        </IconButton>
      </div>
      {error && <Callout tone="danger">{error}</Callout>}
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

/** Settings for skills: read and remove the installed ones. */
export function SkillsPanel() {
  const { data: skills, error } = useData(api.Skills, "skills");
  return (
    <Section
      title="Installed skills"
      description="The model sees their names and descriptions, and loads one when it needs it."
    >
      {error && <Callout tone="danger">{error}</Callout>}
      {!skills && !error && <Spinner className="text-faint" />}
      {skills?.length === 0 && (
        <Empty title="No skills yet">
          With discovery on, a site that publishes skills offers them in the chat.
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
