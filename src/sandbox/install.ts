import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { errorCode, SetupError } from '../runtime/errors.js';

export interface InstallContext {
  readonly env: NodeJS.ProcessEnv;
  readonly progress: (line: string) => void;
  readonly signal?: AbortSignal | undefined;
}

export interface RunOptions {
  readonly cwd?: string;
  readonly progressEveryMs?: number;
  /** What to say while it runs, given how many lines it has written to standard error. */
  readonly describe?: (seconds: number, lines: number) => string;
}

/**
 * Fills a scratch folder and renames it, so that an interrupted or a concurrent install leaves nothing half done.
 * `fill` may also keep files of its own in `scratch`. `find` gives what a whole install holds.
 */
export async function installOnce<T>(
  cache: string,
  name: string,
  find: (folder: string) => T | undefined,
  fill: (folder: string, scratch: string) => Promise<void>,
): Promise<T | undefined> {
  const scratch = await mkdir(cache, { recursive: true })
    .then(() => mkdtemp(join(cache, '.installing-')))
    .catch((error: unknown) => {
      throw new SetupError(
        `cannot write to ${cache} (${errorCode(error) ?? 'unknown error'}); set XDG_CACHE_HOME to a folder of yours`,
      );
    });
  const target = join(cache, name);
  try {
    await fill(join(scratch, name), scratch);
    if (!find(target)) {
      await rm(target, { recursive: true, force: true });
      // This fails only if another install has just finished, which serves as well.
      await rename(join(scratch, name), target).catch(() => undefined);
    }
  } finally {
    // The children of an interrupted program may still be writing here.
    await rm(scratch, { recursive: true, force: true, maxRetries: 10 });
  }
  return find(target);
}

/** Runs a program to its end, with progress, and gives its standard output. A failure quotes its last line. */
export async function runProgram(
  program: string,
  args: readonly string[],
  { env, progress, signal }: InstallContext,
  {
    cwd,
    progressEveryMs = 5000,
    describe = (seconds) => `${basename(program)} has been at work for ${seconds} s`,
  }: RunOptions = {},
): Promise<string> {
  const child = spawn(program, args, { cwd, env, signal, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  let complaint = '';
  let lines = 0;
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(-1000);
    lines += text.split('\n').length - 1;
  });
  let seconds = 0;
  const ticker = setInterval(() => {
    progress(`  ${describe((seconds += progressEveryMs / 1000), lines)}`);
  }, progressEveryMs);
  try {
    const [code] = (await once(child, 'close')) as [number | null];
    if (code === 0) return output;
    throw new SetupError(`${basename(program)} failed (${complaint.trim().split('\n').at(-1) || 'no message'})`);
  } finally {
    clearInterval(ticker);
  }
}

export async function installFromConda(
  conda: string,
  packages: readonly string[],
  folder: string,
  context: InstallContext,
): Promise<void> {
  const args = ['create', '--yes', '--prefix', folder, '--override-channels', '--channel', 'conda-forge', ...packages];
  await runProgram(conda, args, context);
}
