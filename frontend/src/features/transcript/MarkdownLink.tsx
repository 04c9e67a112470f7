import type { ReactNode } from "react";
import { api } from "@/shared/api";
import { useAction } from "@/shared/ui";
import { InLink, PathLink } from "./MarkdownPath";
import { TextLink } from "./MarkdownTextLink";

/** A link that opens in the system's browser or, if it names a file of the chat's folder, in the viewer. */
export function Link({ href, children }: { href?: string; children?: ReactNode }) {
  const { error, run } = useAction();
  if (!href) return <span>{children}</span>;
  const label = <InLink value>{children}</InLink>;
  if (!/^https?:\/\//i.test(href)) return <PathLink written={href}>{label}</PathLink>;
  return (
    <>
      <TextLink title={href} onOpen={() => run(() => api.OpenLink(href))}>
        {label}
      </TextLink>
      {error && <span className="text-danger"> ({error})</span>}
    </>
  );
}
