import { defineConfig } from "vite";

export default defineConfig({
  esbuild: { jsx: "automatic" },
  build: {
    target: "es2022",
    // The content security policy allows no `data:` URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    rollupOptions: {
      // React libraries mark their modules for server rendering, which means nothing here.
      onwarn(warning, report): void {
        if (warning.code !== "MODULE_LEVEL_DIRECTIVE") report(warning);
      },
    },
  },
});
