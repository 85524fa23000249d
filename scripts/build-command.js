import { chmodSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licensesOf } from './licenses.js';

// Two folders deep, as `packageFile` expects.
const OUT = 'dist/cli';

/** Not bundled. The first three are large and seldom loaded. The others find their own files by path. */
export const EXTERNAL = ['@kubernetes/client-node', '@graphql-yoga/render-graphiql', 'pg', 'pino', 'libsql'];

/** Bundles the command, since loading its modules one by one is most of the time that it takes to start. */
export async function buildCommand() {
  const { metafile } = await build({
    // The second and third run in threads. The benchmarks start the service from the rest, in a process that they measure.
    entryPoints: [
      'cli/main',
      'engine/evaluation/thread-main',
      'history/store-main',
      'cli/logging',
      'cli/service',
      'kube/config/kubeconfig',
      'server/limits/limits',
    ].map((module) => ({
      in: `src/${module}.ts`,
      out: module.split('/').at(-1),
    })),
    outdir: OUT,
    bundle: true,
    splitting: true,
    // Bundling makes variables of a module's constants. This writes their values into the loops that use them.
    minifySyntax: true,
    metafile: true,
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    external: EXTERNAL,
    // CommonJS libraries expect `require`.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    logLevel: 'warning',
  });
  refuseLazyCommonJs(metafile);
  writeFileSync(`${OUT}/licenses.txt`, licensesOf(metafile));
  chmodSync(`${OUT}/main.js`, 0o755);
  // The command goes by the name that it is run under: see src/cli/program-name.ts.
  for (const name of ['kubectl-kygraph', 'kubectl_complete-kygraph'])
    writeFileSync(`${OUT}/${name}.js`, "#!/usr/bin/env node\nimport './main.js';\n", { mode: 0o755 });
}

/** In a bundle, `import()` of a CommonJS library gives none of its named exports, although the types promise them. */
function refuseLazyCommonJs({ inputs }) {
  for (const [file, { imports }] of Object.entries(inputs))
    for (const { kind, path } of imports)
      if (kind === 'dynamic-import' && inputs[path]?.format === 'cjs')
        throw new Error(`${file} loads ${path} with import(). Load a module of ours that imports it instead.`);
}
