import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { runCluster } from './cluster.js';
import { runJmespath } from './jmespath.js';
import { runRules } from './rules.js';

const dir = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? resolve('../shared/conformance'));
if (!existsSync(dir)) {
  console.error(`There is no conformance data at ${dir}.`);
  process.exit(1);
}

const results = [];
for (const run of [runJmespath, runRules, runCluster]) results.push(...(await run(dir)));

for (const { area, name, outcome, detail } of results)
  if (outcome !== 'passed' && detail) console.log(`${outcome}: ${area} ${name}: ${detail}`);
for (const area of [...new Set(results.map((result) => result.area))].sort()) {
  const having = (outcome) => results.filter((result) => result.area === area && result.outcome === outcome);
  const weak = having('passed').filter((result) => result.weak).length;
  const passed = `${having('passed').length} passed${weak > 0 ? ` (${weak} weak)` : ''}`;
  console.log(`${area}: ${passed}, ${having('failed').length} failed, ${having('unsupported').length} unsupported`);
}
if (results.length === 0) console.error(`There are no cases in ${dir}.`);
if (results.length === 0 || results.some(({ outcome }) => outcome === 'failed')) process.exitCode = 1;
