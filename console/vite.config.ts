import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The content security policy allows no `data:` URL.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // React libraries mark their modules for server rendering, which means nothing here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
