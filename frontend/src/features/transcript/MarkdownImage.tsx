import { ImageIcon } from "lucide-react";
import { type ComponentProps, use, useState } from "react";
import { api } from "@/shared/api";
import { Thumbnail } from "@/shared/pictures/Thumbnail";
import { Button, useAction } from "@/shared/ui";
import { InLink } from "./MarkdownPath";

function hostOf(address: string): string {
  try {
    const { protocol, host } = new URL(address);
    return /^https?:$/.test(protocol) ? host : "";
  } catch {
    return "";
  }
}

async function load(address: string): Promise<string> {
  const image = new Image();
  image.src = await api.LoadImage(address);
  await image.decode().catch(() => Promise.reject(new Error("The image is damaged.")));
  return image.src;
}

function Shown({ src, name }: { src: string; name: string }) {
  const [broken, setBroken] = useState(false);
  if (broken) return <span>{name} (the image is damaged)</span>;
  // Within a link, the link has the click.
  if (use(InLink))
    return <img src={src} alt={name} className="inline max-h-80 max-w-full rounded-md object-contain" />;
  return <Thumbnail src={src} name={name} height={320} onError={() => setBroken(true)} />;
}

/** An image's address could carry the chat's text to another site, so it loads only on a click. */
export function RemoteImage({ src = "", alt }: ComponentProps<"img">) {
  const [loaded, setLoaded] = useState<{ src: string; data: string }>();
  const { busy, error, run } = useAction();
  const host = hostOf(src);
  if (/^data:image\/(png|jpeg|gif|webp);base64,/.test(src)) return <Shown src={src} name={alt || "Image"} />;
  if (!host) return <span>{alt || "Image"}</span>;
  if (loaded?.src === src) return <Shown src={loaded.data} name={alt || `From ${host}`} />;
  return (
    <span className="inline-flex max-w-full flex-col items-start gap-1 align-middle">
      <Button
        data-testid="load-image"
        title={src}
        busy={busy}
        className="max-w-full"
        onClick={(event) => {
          // The image may be the text of a link.
          event.stopPropagation();
          void run(async () => setLoaded({ src, data: await load(src) }));
        }}
        onKeyDown={(event) => event.key === "Enter" && event.stopPropagation()}
      >
        {!busy && <ImageIcon className="text-soft" />}
        {alt && <span className="truncate">{alt}</span>}
        <span className="font-normal text-faint">Load from {host}</span>
      </Button>
      {error && (
        <span role="alert" className="text-xs text-danger">
          {error}
        </span>
      )}
    </span>
  );
}
