import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** Builds the client-go peer into the sandbox's folder, and gives a function that runs it. */
export async function buildClientGo({ plane, kubeconfig }, tiny) {
  const program = join(plane.folder, 'client-go');
  const cwd = fileURLToPath(new URL('client-go', import.meta.url));
  // A tiny run measures nothing, so it need not wait for the optimiser.
  const flags = tiny ? ['-gcflags=all=-N -l -dwarf=false', '-ldflags=-s -w'] : [];
  await run('go', ['build', '-buildvcs=false', ...flags, '-o', program, '.'], { cwd }).catch((error) => {
    throw error.code === 'ENOENT' ? new Error('This scenario builds a client-go peer, so it needs Go on PATH.') : error;
  });
  return async (mode) => JSON.parse((await run(program, [kubeconfig, mode])).stdout);
}
