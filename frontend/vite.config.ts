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

export default defineConfig({
  plugins: [react(), tailwindcss(), woff2Only],
  resolve: { alias: { "@": fileURLToPath(new URL("./src", import.meta.url)) } },
  // As a module, the diagrams' worker loads only the kinds of diagram that it draws.
  worker: { format: "es" },
  build: { reportCompressedSize: false },
});
