// `npm run conformance:compare` measures how well `migrate compare` finds differences in the policy library, by derived objects alone.
import { parseArgs } from 'node:util';
import { pairOf } from '../src/engine/compare/pair.js';
import { compareObjects } from '../src/engine/compare/trial.js';
import { bundle } from '../src/engine/validate/bundle.js';
import { draftFault } from '../src/engine/validate/drafts.js';
import { OfflineCluster } from '../src/engine/validate/offline.js';
import { comparableCases, derive, libraryTwins } from '../test/support/twins.js';
import { oneTokenChanges } from './one-token-changes.js';

const { values } = parseArgs({
  options: {
    only: { type: 'string', default: '' },
    part: { type: 'string' },
    seed: { type: 'string', default: '1' },
  },
});
const CHANGES_TRIED = 12;
const CHANGES_KEPT = 2;

const casesOf = (area) => comparableCases(area).filter(({ name }) => new RegExp(values.only).test(name));

/** A change alters a policy's meaning if one of the case's own resources shows it. */
async function altersMeaning(old, now, resources) {
  const cluster = new OfflineCluster([], resources, 'default');
  for (const object of resources) {
    const input = { type: cluster.typeOf(object), objects: [cluster.admitted(object)] };
    if ((await compareObjects({ ...pairOf(bundle(old, []), bundle(now, [])), ...input }, cluster.reader)).differing)
      return true;
  }
  return false;
}

async function changes() {
  const counts = { found: 0, all: 0, schemaless: 0 };
  for (const { name, policies, resources } of ['classic', 'vpol'].flatMap(casesOf)) {
    let kept = 0;
    for (const { changed, what } of oneTokenChanges(policies[0], `${values.seed} ${name}`).slice(0, CHANGES_TRIED)) {
      if (draftFault(changed) || !(await altersMeaning([policies[0]], [changed], resources))) continue;
      const { agreement, gaps, evidence } = await derive([policies[0]], [changed]);
      // Without its CRD, nothing is derived for a custom kind.
      counts[evidence.DERIVED.tried === 0 ? 'schemaless' : 'all']++;
      if (agreement === 'DIFFER') counts.found++;
      else if (evidence.DERIVED.tried > 0) console.log(`missed in ${name}: ${what} (${agreement}) ${gaps[0] ?? ''}`);
      if (++kept === CHANGES_KEPT) break;
    }
  }
  console.log(
    `\n${counts.found} of ${counts.all} changes are found. ${counts.schemaless} more are to policies about custom kinds.\n`,
  );
  if (counts.found < 0.95 * counts.all) process.exitCode = 1;
}

async function twins() {
  const counts = { AGREE: 0, DIFFER: 0, UNKNOWN: 0 };
  for (const { name, classic, cel } of libraryTwins().filter(({ name }) => new RegExp(values.only).test(name))) {
    const { agreement, differences } = await derive(classic, cel);
    counts[agreement]++;
    for (const { operation, old, new: now, object } of differences)
      console.log(`${name}: on ${operation}, classic ${old.verdict} and CEL ${now.verdict} ${JSON.stringify(object)}`);
  }
  console.log(`\nOf the twins, ${counts.AGREE} agree, ${counts.DIFFER} differ and ${counts.UNKNOWN} are not known.`);
}

for (const [name, part] of Object.entries({ changes, twins })) if ((values.part ?? name) === name) await part();
