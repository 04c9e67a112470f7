import { fileURLToPath } from "node:url";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

// KaTeX lists each font in three formats, and every web view reads the first.
const woff2Only: Plugin = {
  name: "woff2-only",
  enforce: "pre",
  transform: (css, id) =>
    id.endsWith("katex.min.css") ? css.replace(/,url\([^)]+\.(woff|ttf)\) format\("\w+"\)/g, "") : null,
};

// Tailwind resets ::before, ::after and ::backdrop too. The page's own styles use none of them,
// yet the web view would work out their styles for every element.
const resetElementsOnly: Plugin = {
  name: "reset-elements-only",
  transform: (css, id) =>
    id.endsWith(".css") ? css.replace(/\*(,\s*::?(before|after|backdrop)){3}/g, "*") : null,
};

// One character beyond Latin-1 makes the web view hold and parse a whole script as UTF-16.
const asciiEntry: Plugin = {
  name: "ascii-entry",
  generateBundle(_, bundle) {
    const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
    for (const chunk of Object.values(bundle)) {
      if (chunk.type === "chunk" && chunk.isEntry)
        chunk.code = chunk.code.replace(/[\u0080-\uffff]/g, escaped);
    }
  },
};

export default defineConfig({
  plugins: [react(), tailwindcss(), woff2Only, resetElementsOnly, asciiEntry],
  resolve: { alias: { "@": fileURLToPath(new URL("./src", import.meta.url)) } },
  // As a module, the diagrams' worker loads only the kinds of diagram that it draws.
  worker: { format: "es" },
  build: { reportCompressedSize: false, modulePreload: { polyfill: false } },
});
