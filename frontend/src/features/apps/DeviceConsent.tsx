import { useState } from "react";
import { api, type Item } from "@/shared/api";
import { useServerTitle } from "@/shared/serverTitles";
import { Button, useAction } from "@/shared/ui";

const deviceNames: Record<string, string> = {
  camera: "use your camera",
  microphone: "use your microphone",
  geolocation: "know your location",
  clipboardWrite: "write to your clipboard",
};

interface DeviceConsentProps {
  item: Item;
  devices: string[];
  onAllowed: () => void;
}

/** Asks about the devices that an App has declared. Until the user agrees, it runs without them. */
export function DeviceConsent({ item, devices, onAllowed }: DeviceConsentProps) {
  const titleOf = useServerTitle();
  const [declined, setDeclined] = useState(false);
  const { busy, error, run } = useAction();
  if (declined) return null;

  const wishes = new Intl.ListFormat("en").format(devices.map((device) => deviceNames[device] ?? device));
  const allow = () => run(() => api.AllowAppDevices(item.id, devices).then(onAllowed));
  return (
    <div
      data-testid="app-devices"
      className="flex flex-wrap items-center gap-2 rounded-lg border border-line bg-panel px-4 py-3"
    >
      <div className="min-w-48 flex-1">
        <p className="wrap-anywhere font-medium">
          This App from {titleOf(item.call?.server)} asks to {wishes}
        </p>
        <p className="text-soft">Allowing it restarts the App.</p>
        {error && (
          <p role="alert" className="wrap-anywhere text-danger">
            {error}
          </p>
        )}
      </div>
      <Button variant="ghost" data-testid="app-devices-decline" onClick={() => setDeclined(true)}>
        Not now
      </Button>
      <Button data-testid="app-devices-allow" busy={busy} onClick={allow}>
        Allow
      </Button>
    </div>
  );
}
