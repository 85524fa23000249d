import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { runCluster } from './cluster.js';
import { runJmespath } from './jmespath.js';
import { DEFAULT_CORPUS } from './result.js';
import { runOffline } from './rules.js';

const USAGE = `npm run conformance -- [DIR] [options]
  --only REGEX  only the cases whose area or name matches, such as cluster/cel-generate
  --every N     only every Nth cluster case of each area
  --lanes N     clusters to run cases on at once (default 4)
  --quick       end each of a case's waits once no request is left
  --verbose     print each cluster case as it ends, and kygraph's log for one that fails`;

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        only: { type: 'string', default: '' },
        every: { type: 'string', default: '1' },
        lanes: { type: 'string', default: '4' },
        quick: { type: 'boolean' },
        verbose: { type: 'boolean' },
      },
    });
    for (const name of ['every', 'lanes'])
      if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number, at least 1`);
    const dir = resolve(process.env.INIT_CWD ?? '.', positionals[0] ?? DEFAULT_CORPUS);
    if (!existsSync(dir)) throw new Error(`There is no conformance data at ${dir}`);
    return { ...values, dir, only: new RegExp(values.only), every: Number(values.every), lanes: Number(values.lanes) };
  } catch (error) {
    console.error(`${error.message}.\n\n${USAGE}`);
    process.exit(1);
  }
}

function printResult({ name, outcome, detail }, logs) {
  console.log(`${outcome} ${name}${detail ? `: ${detail}` : ''}`);
  if (outcome === 'failed') for (const line of logs) console.log(`  ${JSON.stringify(line)}`);
}

const { dir, only, verbose, ...options } = readArguments();
const wanted = (area, name) => only.test(area) || only.test(name);
const results = [
  ...[...(await runJmespath(dir)), ...(await runOffline(dir))].filter(({ area, name }) => wanted(area, name)),
  ...(await runCluster(dir, { ...options, wanted, onResult: verbose ? printResult : undefined })),
];

for (const { area, name, outcome, detail } of results)
  if (outcome !== 'passed' && detail) console.log(`${outcome}: ${area} ${name}: ${detail}`);
for (const area of [...new Set(results.map((result) => result.area))].sort()) {
  const having = (outcome) => results.filter((result) => result.area === area && result.outcome === outcome);
  const weak = having('passed').filter((result) => result.weak).length;
  const passed = `${having('passed').length} passed${weak > 0 ? ` (${weak} weak)` : ''}`;
  console.log(`${area}: ${passed}, ${having('failed').length} failed, ${having('unsupported').length} unsupported`);
}
if (results.length === 0) console.error(`There are no such cases in ${dir}.`);
if (results.length === 0 || results.some(({ outcome }) => outcome === 'failed')) process.exitCode = 1;
