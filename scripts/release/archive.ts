import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { create, extract } from 'tar';
import { VERSION } from '../../src/cli/version.js';
import { EXTERNAL } from '../build-command.js';

const NODE = realpathSync(process.execPath);
const NODE_LICENSE = ['../LICENSE', '../share/doc/nodejs/LICENSE']
  .map((path) => join(dirname(NODE), path))
  .find((path) => existsSync(path));

/** The archive holds the Node that builds it. */
export function whyNoArchive(): string | undefined {
  if (!['linux', 'darwin'].includes(process.platform)) return 'The archive is built on Linux or macOS.';
  const shared = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && value === true,
  );
  if (shared) return 'This Node needs shared libraries, so it would not run elsewhere. Use a build from nodejs.org.';
  return NODE_LICENSE ? undefined : "This Node's LICENSE is not beside it, and has to go with it.";
}

/** krew links to it from another folder. */
const launcher = (script: string): string => `#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
exec "$here/lib/node" "$here/lib/${script}" "$@"
`;

/** The folders of the libraries that are not in the bundle, and of all that they need, at the lock file's versions. */
function externalFolders(): string[] {
  const selector = EXTERNAL.map((name) => `:root > [name="${name}"], :root > [name="${name}"] *`).join();
  const found = JSON.parse(execFileSync('npm', ['query', selector], { maxBuffer: 2 ** 28 }).toString());
  return (found as { location: string }[]).map(({ location }) => location);
}

/** The npm package with its libraries and Node, for this platform. It holds no link, since krew refuses those. */
export async function buildArchive(npmPackage: string, scratch: string, out: string): Promise<void> {
  const [root, lib] = [join(scratch, 'kygraph'), join(scratch, 'kygraph', 'lib')];
  mkdirSync(lib, { recursive: true });
  await extract({ file: npmPackage, cwd: lib, strip: 1 });
  for (const folder of externalFolders()) {
    const filter = (path: string): boolean => !/^node_modules$|\.(map|d\.[cm]?ts)$/.test(relative(folder, path));
    cpSync(folder, join(lib, folder), { recursive: true, dereference: true, filter });
  }
  copyFileSync(NODE, join(lib, 'node'));
  copyFileSync(NODE_LICENSE ?? '', join(lib, 'node.LICENSE'));
  copyFileSync('LICENSE', join(root, 'LICENSE'));
  const { bin } = JSON.parse(readFileSync('package.json', 'utf8')) as { bin: Record<string, string> };
  for (const [name, script] of Object.entries(bin)) writeFileSync(join(root, name), launcher(script), { mode: 0o755 });
  const name = `kygraph-${VERSION}-${process.platform}-${process.arch.replace('x64', 'amd64')}.tar.gz`;
  await create({ file: join(out, name), cwd: scratch, gzip: true, portable: true }, ['kygraph']);
}
