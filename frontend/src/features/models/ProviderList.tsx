import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type SavedProvider } from "@/shared/api";
import { Badge, Button, IconButton, Section } from "@/shared/ui";
import ConfirmDialog from "@/shared/ui/ConfirmDialog";
import { hostOf } from "./providers";

interface ProviderListProps {
  saved: SavedProvider[];
  onEdit: (id: string) => void;
  onAdd: () => void;
  onRemoved: (id: string) => void;
}

/** The providers that are set up. */
export function ProviderList({ saved, onEdit, onAdd, onRemoved }: ProviderListProps) {
  const [removing, setRemoving] = useState<SavedProvider>();
  return (
    <Section
      title="Providers"
      description="Each chat keeps its own model, from any of these."
      action={
        <Button data-testid="add-provider" onClick={onAdd}>
          <Plus />
          Add provider
        </Button>
      }
    >
      <ul className="divide-y divide-line rounded-lg border border-line">
        {saved.map((provider) => (
          <li
            key={provider.id}
            data-testid="provider"
            data-provider={provider.id}
            className="flex items-center gap-2 py-1.5 pr-1.5 pl-3"
          >
            <div className="min-w-0 flex-1">
              <p className="flex items-center gap-2">
                <span className="truncate font-medium">{provider.name}</span>
                {provider.default && <Badge tone="accent">New chats</Badge>}
              </p>
              <p className="truncate text-xs text-soft">
                {[provider.model, hostOf(provider.address)].filter(Boolean).join(" · ")}
              </p>
            </div>
            <Button
              variant="ghost"
              data-testid="edit-provider"
              aria-label={`Edit ${provider.name}`}
              onClick={() => onEdit(provider.id)}
            >
              Edit
            </Button>
            <IconButton
              label={`Remove ${provider.name}`}
              data-testid="remove-provider"
              onClick={() => setRemoving(provider)}
            >
              <Trash2 />
            </IconButton>
          </li>
        ))}
      </ul>
      {removing && (
        <ConfirmDialog
          title={`Remove ${removing.name}?`}
          description="Its saved key and headers are deleted. Its chats stay, and wait for you to choose another model."
          verb="Remove"
          onConfirm={() => api.RemoveProvider(removing.id).then(() => onRemoved(removing.id))}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </Section>
  );
}
