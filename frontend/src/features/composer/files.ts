import { create } from "zustand";
import { type Attachment, api } from "@/shared/api";
import { changeAttachments, useChats } from "@/shared/chats";
import { errorText } from "@/shared/errors";
import { base64Of, type FileOrPath } from "@/shared/files";

// Go enforces both limits. Checking here too avoids reading a huge file or selection.
const maxFileMiB = 32;
const maxAttachments = 20;

async function read(file: FileOrPath): Promise<Attachment[]> {
  if (typeof file === "string") return api.ReadAttachment(file);
  if (file.size > maxFileMiB * 2 ** 20) {
    throw new Error(`${file.name} cannot be attached: it is larger than ${maxFileMiB} MiB`);
  }
  return api.CheckAttachments([{ name: file.name, data: await base64Of(file) }]);
}

/** The names of the files that are being read, by chat. A long document takes seconds. */
export const useReading = create<Record<string, string[]>>(() => ({}));

async function whileReading<T>(chatId: string, file: FileOrPath, work: Promise<T>): Promise<T> {
  const name = typeof file === "string" ? file.replace(/^.*[\\/]/, "") : file.name;
  useReading.setState((all) => ({ [chatId]: [...(all[chatId] ?? []), name] }));
  try {
    return await work;
  } finally {
    const names = useReading.getState()[chatId] ?? [];
    useReading.setState({ [chatId]: names.filter((_, index) => index !== names.indexOf(name)) });
  }
}

/** Attaches files to a chat's draft. If some are refused, it attaches the rest and throws the reasons. */
export async function attachFiles(chatId: string, files: FileOrPath[]): Promise<void> {
  if (files.length + (useChats.getState().attachments[chatId]?.length ?? 0) > maxAttachments) {
    throw new Error(`A message may have ${maxAttachments} attachments.`);
  }
  const problems: string[] = [];
  for (const file of files) {
    await whileReading(chatId, file, read(file)).then(
      (added) => changeAttachments(chatId, (old) => [...old, ...added]),
      (cause: unknown) => problems.push(errorText(cause)),
    );
  }
  if (problems.length > 0) throw new Error(problems.join("\n"));
}

async function clipboardImages(): Promise<File[]> {
  const images: File[] = [];
  for (const entry of await navigator.clipboard.read()) {
    const type = entry.types.find((one) => one.startsWith("image/"));
    if (type) images.push(new File([await entry.getType(type)], "Pasted image", { type }));
  }
  return images;
}

/** The files of a paste, or nothing if it is text. */
export function pastedFiles({ files, types }: DataTransfer): File[] | Promise<File[]> | undefined {
  // Office programs add a picture of the text that was copied.
  if (types.includes("text/plain") && types.includes("text/html")) return undefined;
  if (files.length > 0) return [...files];
  // WebKitGTK leaves an image out of the event.
  return types.includes("text/plain") || types.includes("text/uri-list") ? undefined : clipboardImages();
}
