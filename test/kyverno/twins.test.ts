import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { OfflineCluster } from '../../src/engine/validate/offline.js';
import { ensureKyverno } from '../../src/sandbox/kyverno/programs.js';
import { hasShared } from '../support/shared.js';
import { derive, libraryTwins } from '../support/twins.js';

test.skipIf(!hasShared)(
  "Kyverno's CLI confirms each difference that is found between the library's twins",
  { timeout: 900_000 },
  async () => {
    const { cli } = await ensureKyverno({ progress: console.error });
    const folder = mkdtempSync(join(tmpdir(), 'kygraph-twins-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const verdictOf = (policies, object) => {
      writeFileSync(join(folder, 'policies.yaml'), policies.map((each) => JSON.stringify(each)).join('\n---\n'));
      writeFileSync(join(folder, 'object.yaml'), JSON.stringify(object));
      const { stdout } = spawnSync(cli, ['apply', 'policies.yaml', '--resource', 'object.yaml'], {
        cwd: folder,
        encoding: 'utf8',
      });
      const counts = /pass: \d+, fail: (\d+), warn: (\d+), error: (\d+)/.exec(stdout)?.slice(1);
      return !counts ? stdout : counts.some((count) => count !== '0') ? 'FAILS' : 'PASSES';
    };
    let confirmed = 0;
    for (const { name, classic, cel } of libraryTwins()) {
      const [found] = (await derive(classic, cel)).differences;
      // The CLI is given no other operation, requester or Namespace here.
      if (
        found?.operation !== 'CREATE' ||
        /userInfo/.test(JSON.stringify([classic, cel])) ||
        found.user ||
        found.namespaceObject
      )
        continue;
      const object = new OfflineCluster([], [], 'default').admitted(found.object);
      expect
        .soft([verdictOf(classic, object), verdictOf(cel, object)], name)
        .toEqual([found.old.verdict, found.new.verdict]);
      confirmed++;
    }
    console.log(`${confirmed} differences were put to Kyverno's CLI`);
    expect(confirmed).toBeGreaterThan(30);
  },
);
