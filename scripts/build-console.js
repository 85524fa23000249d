import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const OUT = 'dist/console';

/** Bundles the script and the style that `src/server/console-page.ts` puts into one page. */
export async function buildConsole() {
  const { metafile } = await build({
    entryPoints: ['src/console/main.tsx'],
    outdir: OUT,
    bundle: true,
    minify: true,
    metafile: true,
    target: ['chrome123', 'firefox124', 'safari17.5'],
    define: { 'process.env.NODE_ENV': '"production"' },
    logLevel: 'warning',
  });
  copyFileSync('src/console/icon.svg', `${OUT}/icon.svg`);
  writeFileSync(`${OUT}/licenses.txt`, licensesOf(Object.keys(metafile.inputs)));
}

/** The bundled libraries are not installed with the package, so their notices travel with it. */
function licensesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  return [...folders]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      return `${name} ${version}\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : license}\n`;
    })
    .join('\n');
}
