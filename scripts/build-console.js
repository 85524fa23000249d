import { copyFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licensesOf } from './licenses.js';

const OUT = 'dist/console';

/** Bundles the script and the style that `src/server/pages/console-page.ts` puts into one page. */
export async function buildConsole() {
  const { metafile } = await build({
    entryPoints: ['src/console/main.tsx'],
    outdir: OUT,
    bundle: true,
    minify: true,
    metafile: true,
    target: ['chrome123', 'firefox124', 'safari17.5'],
    define: { 'process.env.NODE_ENV': '"production"' },
    jsxImportSource: 'readable',
    alias: { 'readable/jsx-runtime': './src/console/ui/jsx-runtime.ts' },
    logLevel: 'warning',
  });
  copyFileSync('src/console/icon.svg', `${OUT}/icon.svg`);
  writeFileSync(`${OUT}/licenses.txt`, licensesOf(metafile));
}
