import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { withCleanup } from './measure.js';
import { kyvernoGenerate, kyvernoTtl } from './scenarios/against-kyverno.js';
import { backlog } from './scenarios/backlog.js';
import { delay, resultDelay } from './scenarios/delay.js';
import { drain } from './scenarios/drain.js';
import { drift } from './scenarios/drift.js';
import { fanOut } from './scenarios/fan-out.js';
import { firstSync } from './scenarios/first-sync.js';
import { fleetIdle, fleetStatus } from './scenarios/fleet.js';
import { generateExisting } from './scenarios/generate-existing.js';
import { historyPages } from './scenarios/history.js';
import { idle } from './scenarios/idle.js';
import { kyvernoResults } from './scenarios/kyverno-results.js';
import { manyPolicies } from './scenarios/many-policies.js';
import { manyTypes } from './scenarios/many-types.js';
import { paging } from './scenarios/paging.js';
import { policyLookup } from './scenarios/policy-lookup.js';
import { requests } from './scenarios/requests.js';
import { impact, results, resultScale } from './scenarios/results.js';
import { scale } from './scenarios/scale.js';
import { tenants } from './scenarios/tenants.js';
import { watchEvents } from './scenarios/watch-events.js';

const SCENARIOS = {
  'first-sync': firstSync,
  scale,
  'watch-events': watchEvents,
  requests,
  paging,
  'fan-out': fanOut,
  delay,
  'many-types': manyTypes,
  'policy-lookup': policyLookup,
  backlog,
  drain,
  'generate-existing': generateExisting,
  idle,
  drift,
  tenants,
  'many-policies': manyPolicies,
  results,
  'result-delay': resultDelay,
  impact,
  'result-scale': resultScale,
  'history-pages': historyPages,
  'fleet-idle': fleetIdle,
  'fleet-status': fleetStatus,
};
/** These build Kyverno if need be, and take minutes a round, so they run only when named. */
const NAMED_ONLY = {
  'kyverno-generate': kyvernoGenerate,
  'kyverno-ttl': kyvernoTtl,
  'kyverno-results': kyvernoResults,
};
const ALL = { ...SCENARIOS, ...NAMED_ONLY };

function fail(message) {
  console.error(message);
  process.exit(1);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { tiny: { type: 'boolean', default: false }, rounds: { type: 'string' }, size: { type: 'string' } },
});
const unknown = positionals.find((name) => !Object.hasOwn(ALL, name));
if (unknown) fail(`There is no scenario "${unknown}". There are: ${Object.keys(ALL).join(', ')}.`);
for (const flag of ['rounds', 'size'])
  if (!/^[1-9]\d*$/.test(values[flag] ?? '1')) fail(`--${flag} takes a whole number above zero.`);

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}${values.tiny ? '; tiny sizes, so the figures mean nothing' : ''}`,
);
const options = {
  tiny: values.tiny,
  rounds: Number(values.rounds ?? (values.tiny ? 1 : 5)),
  size: values.size && Number(values.size),
};
for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
  console.log(`\n## ${name}\n`);
  await withCleanup((keep) => ALL[name](options, keep));
}
