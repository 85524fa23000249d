import { readFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { readCases, TRIGGERED } from '../../conformance/cluster.js';
import { KNOWN_FAILURES } from '../../conformance/known-failures.js';
import { objectsOfCase } from '../../conformance/steps.js';
import { hasShared, shared } from '../support/shared.js';
import { compare } from './comparison/compare.js';
import { DEFECTS, expectedOf, toleratedOf } from './comparison/defects.js';
import { INPUTS } from './comparison/inputs.js';
import { ALONE, BEHIND, REFERENCE, startWay } from './comparison/ways.js';

const ALL = [...INPUTS, ...readCases(shared('conformance')).filter(({ area }) => TRIGGERED.includes(area))];

/** Of the two large areas every third case, less those that only repeat another in an older syntax. */
function isUsual({ area, name }) {
  if (expectedOf(name).length > 0 || area === 'inputs' || area === 'cel-mutate-existing') return true;
  const others = ALL.filter((other) => other.area === area && !other.name.includes('deprecated'));
  return others.findIndex((other) => other.name === name) % (area === 'mutate-existing' ? 2 : 3) === 0;
}

/** `CASES=REGEX` picks from all cases, by name. */
const CASES = ALL.filter((item) => (process.env.CASES ? new RegExp(process.env.CASES).test(item.name) : isUsual(item)));

test('each defect is in the docs', () => {
  const page = readFileSync(new URL('../../docs/reference/comparison.md', import.meta.url), 'utf8');
  for (const { title, cases } of DEFECTS) {
    const row = page.split('\n').find((line) => line.startsWith(`| ${title} `));
    expect(row, title).toContain(Object.keys(cases)[0]);
  }
});

describe.runIf(hasShared)('Kyverno, kygraph alone and kygraph behind the webhook leave the same state', () => {
  let ways = [];

  async function start() {
    const isCrd = ({ kind, spec }) => kind === 'CustomResourceDefinition' && spec?.names;
    const crds = CASES.flatMap(objectsOfCase).filter(isCrd);
    const started = await Promise.allSettled([REFERENCE, ALONE, BEHIND].map((name) => startWay(name, crds)));
    ways = started.flatMap(({ value }) => value ?? []);
    for (const { status, reason } of started) if (status === 'rejected') throw reason;
  }
  const stop = () => Promise.all(ways.splice(0).map((way) => way.stop()));
  afterAll(stop);

  test.each(CASES.map((item) => [item.area, item.name, item]))('%s: %s', async (_, name, item) => {
    const expected = expectedOf(name);
    const isExpected = (line) => [...expected, ...toleratedOf(name)].some((start) => line.startsWith(start));
    let lines;
    try {
      if (ways.length === 0) await start();
      // Some cases need what only a webhook can know.
      const able = ways.filter((way) => way.name !== ALONE || !KNOWN_FAILURES.has(name));
      lines = await compare(able, item, isExpected);
    } catch (error) {
      // The next case gets new clusters, so that one fault fails one case.
      await stop();
      throw error;
    }
    expect({
      differences: lines.filter((line) => !isExpected(line)),
      listedButNotSeen: expected.filter((start) => !lines.some((line) => line.startsWith(start))),
    }).toEqual({ differences: [], listedButNotSeen: [] });
  });
});
