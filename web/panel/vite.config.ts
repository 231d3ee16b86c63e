import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// Host is passed on as it is: Dakik takes a cookie only from a page whose origin matches it.
const dakik = { target: process.env.DAKIK_URL ?? "http://127.0.0.1:8080", changeOrigin: false };

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  server: { host: "127.0.0.1", proxy: { "^/dakik\\.": dakik, "/oidc": dakik } },
  build: {
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      output: {
        chunkFileNames: ({ facadeModuleId }) =>
          `assets/${facadeModuleId?.match(/([\w-]+)\/pages\.ts$/)?.[1] ?? "[name]"}-[hash].js`,
        // The build is committed. These keep its files few, and leave the largest alone when only a page changes.
        codeSplitting: {
          groups: [
            {
              name: "libraries",
              test: /node_modules\/(react|react-dom|react-i18next|i18next|@tanstack|@bufbuild|@connectrpc|@mantine\/(core|hooks|form|notifications))\//,
              priority: 2,
            },
            {
              name: "shared",
              test: /client\/src|panel\/src\/(shared|spreadsheet)|node_modules\/lucide-react/,
              priority: 1,
            },
          ],
        },
      },
    },
  },
});
