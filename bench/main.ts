import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { drain } from './scenarios/drain.js';
import { firstSync } from './scenarios/first-sync.js';

const SCENARIOS = { 'first-sync': firstSync, drain };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { tiny: { type: 'boolean', default: false }, rounds: { type: 'string' }, size: { type: 'string' } },
});
const unknown = positionals.find((name) => !Object.hasOwn(SCENARIOS, name));
if (unknown) {
  console.error(`There is no scenario "${unknown}". There are: ${Object.keys(SCENARIOS).join(', ')}.`);
  process.exit(1);
}

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}${values.tiny ? '; tiny sizes, so the figures mean nothing' : ''}`,
);
for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
  console.log(`\n## ${name}\n`);
  await SCENARIOS[name]({
    tiny: values.tiny,
    rounds: Number(values.rounds ?? (values.tiny ? 1 : 5)),
    size: values.size && Number(values.size),
  });
}
