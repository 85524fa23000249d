import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, statSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import { errorCode, SetupError } from '../kube/errors.js';
import { type Archive, ENVTEST_VERSION, envtestArchive, installArchive } from './envtest.js';

export interface Binaries {
  readonly etcd: string;
  readonly apiServer: string;
}

export interface BinaryOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly progress?: (line: string) => void;
  readonly signal?: AbortSignal | undefined;
  /** In place of the pinned envtest archive. */
  readonly archive?: Archive;
}

const CONDA_PACKAGES = ['kubernetes-server=1.34.3', 'etcd=3.4.16'];
const CONDA_FOLDER = 'conda-kubernetes-1.34.3';
const ENVTEST_FOLDER = `envtest-${ENVTEST_VERSION}`;

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders
    .filter(Boolean)
    .map((folder) => resolve(folder, file))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return statSync(path).isFile();
      } catch {
        return false;
      }
    });
}

function findIn(folders: readonly string[]): Binaries | undefined {
  const etcd = findProgram('etcd', folders);
  const apiServer = findProgram('kube-apiserver', folders);
  return etcd && apiServer ? { etcd, apiServer } : undefined;
}

export function cacheFolder(env: NodeJS.ProcessEnv = process.env): string {
  const home = env.HOME ?? homedir();
  const usual =
    process.platform === 'darwin' ? join(home, 'Library', 'Caches') : (env.LOCALAPPDATA ?? join(home, '.cache'));
  return resolve(env.XDG_CACHE_HOME?.length ? env.XDG_CACHE_HOME : usual, 'kygraph');
}

/** etcd and kube-apiserver from `KUBEBUILDER_ASSETS`, `PATH` or the cache folder, installed there if need be. */
export async function ensureBinaries({
  env = process.env,
  progress = () => undefined,
  signal,
  archive,
}: BinaryOptions = {}): Promise<Binaries> {
  const path = env.PATH?.split(delimiter) ?? [];
  const cache = cacheFolder(env);
  const present =
    findIn([env.KUBEBUILDER_ASSETS ?? '', ...path]) ??
    findIn([join(cache, CONDA_FOLDER, 'bin')]) ??
    findIn([join(cache, ENVTEST_FOLDER)]);
  if (present) return present;

  const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, path)).find(Boolean);
  if (conda) {
    progress(`Installing ${CONDA_PACKAGES.join(' and ')} from conda-forge into ${cache} (once) ...`);
    try {
      return await install(cache, CONDA_FOLDER, 'bin', (folder) => runConda(conda, folder, env, progress, signal));
    } catch (error) {
      signal?.throwIfAborted();
      // conda-forge has no such builds for some platforms.
      progress(`${(error as Error).message}; trying the envtest archive instead.`);
    }
  }
  progress(`Downloading etcd and kube-apiserver ${ENVTEST_VERSION} into ${cache} (once) ...`);
  return install(cache, ENVTEST_FOLDER, '', (folder) =>
    installArchive(archive ?? envtestArchive(env.KYGRAPH_ENVTEST_MIRROR), folder, progress, signal),
  );
}

/** Fills a scratch folder and renames it, so that an interrupted or a concurrent install leaves nothing half done. */
async function install(
  cache: string,
  name: string,
  bin: string,
  fill: (folder: string) => Promise<void>,
): Promise<Binaries> {
  const scratch = await mkdir(cache, { recursive: true })
    .then(() => mkdtemp(join(cache, '.installing-')))
    .catch((error: unknown) => {
      throw new SetupError(
        `cannot write to ${cache} (${errorCode(error) ?? 'unknown error'}); set XDG_CACHE_HOME to a folder of yours`,
      );
    });
  const target = join(cache, name);
  try {
    await fill(join(scratch, name));
    if (!findIn([join(target, bin)])) {
      await rm(target, { recursive: true, force: true });
      // This fails only if another install has just finished, which serves as well.
      await rename(join(scratch, name), target).catch(() => undefined);
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  const binaries = findIn([join(target, bin)]);
  if (!binaries) throw new SetupError(`the install into ${target} did not give etcd and kube-apiserver`);
  return binaries;
}

async function runConda(
  conda: string,
  folder: string,
  env: NodeJS.ProcessEnv,
  progress: (line: string) => void,
  signal?: AbortSignal,
): Promise<void> {
  const args = [
    'create',
    '--yes',
    '--prefix',
    folder,
    '--override-channels',
    '--channel',
    'conda-forge',
    ...CONDA_PACKAGES,
  ];
  const child = spawn(conda, args, { env, signal, stdio: ['ignore', 'ignore', 'pipe'] });
  let complaint = '';
  child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-1000)));
  let seconds = 0;
  const ticker = setInterval(() => {
    progress(`  ${basename(conda)} has been at work for ${(seconds += 5)} s`);
  }, 5000);
  try {
    const [code] = (await once(child, 'close')) as [number | null];
    if (code !== 0)
      throw new SetupError(`${basename(conda)} failed (${complaint.trim().split('\n').at(-1) ?? 'no message'})`);
  } finally {
    clearInterval(ticker);
  }
}
