// Installs the package in another folder, as a user would, and runs its demo. The git install takes the last commit.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startDemo } from '../support/demo.js';
import * as ops from '../support/operations.generated.js';

const scratch = mkdtempSync(join(tmpdir(), 'kygraph-install-'));
const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--loglevel=error'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });

try {
  npm('.', 'pack', '--pack-destination', scratch);
  const tarball = join(scratch, readdirSync(scratch)[0]);
  for (const [source, ...flags] of [[tarball, '--ignore-scripts'], [`git+${pathToFileURL('.')}`]]) {
    const project = mkdtempSync(join(scratch, 'project-'));
    writeFileSync(join(project, 'package.json'), '{}');
    npm(project, 'install', ...flags, source);
    const demo = await startDemo([], { main: join(project, 'node_modules/.bin/kygraph') });
    try {
      assert.ok((await demo.query(ops.OverviewDocument)).policies.totalCount > 0);
      assert.match(
        await (await fetch(`${demo.url}/graphql`, { headers: { accept: 'text/html' } })).text(),
        /query Overview/,
      );
      assert.match(await (await fetch(demo.url)).text(), /<div id="root"><\/div><script>.*Needs attention/s);
    } finally {
      assert.equal((await demo.stop()).code, 0);
    }
    console.log(`The demo works when installed from ${source}`);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
